// Interleaving on the CPU.
#pragma once

#include "core/interleave/eye.hpp"
#include "core/interleave/shader.hpp"
#include "cpu/stream.hpp"

namespace cuseal::cpu {

void paint(const Stream& stream, const interleave::Job& job, const interleave::Pattern& pattern);
void see(const Stream& stream, const interleave::EyeJob& job, const interleave::Pattern& pattern);

}  // namespace cuseal::cpu
