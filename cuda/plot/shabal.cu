// A thread hashes a message. A long one takes several launches, with its state kept between them.
#include "cuda/plot/ops.cuh"
#include "cuda/plot/plot.hpp"
#include "cuda/runtime/devices.hpp"

#include <cuseal/kit/scratch.hpp>

#include <algorithm>
#include <cstring>

namespace cuseal::cuda {
namespace {

constexpr unsigned block_threads = 128;
constexpr std::size_t most_rounds_per_thread = 1 << 14;
constexpr std::size_t most_rounds_per_multiprocessor = most_rounds_per_thread * 512;

// Any address will do, but an aligned one takes a sixteenth of the accesses.
template <std::size_t Bytes>
__device__ void copy(void* destination, const void* source, const void* in_global_memory) {
  if (reinterpret_cast<std::uintptr_t>(in_global_memory) % 16 == 0) {
#pragma unroll
    for (std::size_t i = 0; i < Bytes / 16; ++i) {
      static_cast<uint4*>(destination)[i] = static_cast<const uint4*>(source)[i];
    }
  } else {
#pragma unroll
    for (std::size_t i = 0; i < Bytes; ++i) {
      static_cast<std::uint8_t*>(destination)[i] = static_cast<const std::uint8_t*>(source)[i];
    }
  }
}

__global__ void __launch_bounds__(block_threads)
    hash_messages(shabal::Batch batch, std::size_t first_round, std::size_t end_round,
                  State* saved) {
  const std::size_t message = std::size_t{blockIdx.x} * block_threads + threadIdx.x;
  if (message >= batch.count) return;
  const shabal::Batch own = batch.slice(message, 1);
  const std::size_t full_blocks = own.full_blocks();

  State state = first_round == 0 ? shabal::initial_state<std::uint32_t>() : saved[message];
  alignas(16) Block block{};
  for (std::size_t round = first_round; round < end_round; ++round) {
    if (round < full_blocks) {
      copy<sizeof block>(&block, own.messages + round * sizeof block, own.messages);
    } else if (round == full_blocks || round == first_round) {
      block = own.last_block(0);
    }
    shabal::round<ShabalOps>(state, block.data(), shabal::counter_of(round, full_blocks));
  }

  if (end_round < shabal::round_count(full_blocks)) {
    saved[message] = state;
  } else {
    alignas(16) const Digest digest = shabal::digest_of(state);
    copy<sizeof digest>(own.digests, &digest, own.digests);
  }
}

}  // namespace

void shabal256(Stream stream, const shabal::Batch& batch, const AfterLaunch& after_launch) {
  const std::size_t rounds = shabal::round_count(batch.full_blocks());
  const std::size_t launch_rounds = std::min(rounds, most_rounds_per_thread);
  const std::size_t launch_messages =
      most_rounds_per_multiprocessor / launch_rounds *
      device_attribute(stream.device_id(), CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  const Scratch<State> saved(stream,
                             rounds > launch_rounds ? std::min(batch.count, launch_messages) : 0);

  for (std::size_t first = 0; first < batch.count; first += launch_messages) {
    const shabal::Batch part = batch.slice(first, launch_messages);
    const auto blocks = static_cast<unsigned>(divide_up<std::size_t>(part.count, block_threads));
    for (std::size_t round = 0; round < rounds; round += launch_rounds) {
      hash_messages<<<blocks, block_threads, 0, stream>>>(
          part, round, std::min(rounds, round + launch_rounds), saved.data());
      check(cudaGetLastError(), "launching a kernel");
      after_launch();
    }
  }
}

}  // namespace cuseal::cuda
