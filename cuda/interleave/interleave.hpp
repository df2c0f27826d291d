// Interleaving on a GPU, for memory that it can reach. The stream's context must be current.
#pragma once

#include "core/interleave/eye.hpp"
#include "core/interleave/shader.hpp"

#include <cuseal/kit/stream.hpp>

namespace cuseal::cuda {

void paint(Stream stream, const interleave::Job& job, const interleave::Pattern& pattern);
void see(Stream stream, const interleave::EyeJob& job, const interleave::Pattern& pattern);

}  // namespace cuseal::cuda
