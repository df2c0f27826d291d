// The plot kernels on the CPU.
#pragma once

#include "core/plot/mining.hpp"
#include "core/plot/rearrangements.hpp"
#include "core/plot/shabal.hpp"
#include "cpu/stream.hpp"

#include <vector>

namespace cuseal::cpu {

void shabal256(const Stream& stream, const shabal::Batch& batch);
void nonces(const Stream& stream, const poc2::Range& range);
void hits(const Stream& stream, const poc2::Hits& hits);
void rearrange(const Stream& stream, const poc2::Rearrangement& rearrangement);

// How many nonces a thread makes at once, and has scratch for.
std::size_t nonces_per_vector();
// Its scoops, back to back.
std::vector<std::uint8_t> whole_nonce(std::uint64_t account, std::uint64_t nonce);

}  // namespace cuseal::cpu
