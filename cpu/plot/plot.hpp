// Shabal-256 and nonces on the CPU.
#pragma once

#include "core/plot/poc2.hpp"
#include "core/plot/shabal.hpp"
#include "cpu/stream.hpp"

namespace cuseal::cpu {

void shabal256(const Stream& stream, const shabal::Batch& batch);
void nonces(const Stream& stream, const poc2::Range& range);

}  // namespace cuseal::cpu
