// A thread makes a nonce. docs/performance.md has the profile behind these choices.
#include "cuda/plot/ops.cuh"
#include "cuda/plot/plot.hpp"
#include "cuda/plot/workspace.cuh"
#include "cuda/runtime/devices.hpp"

#include <cuseal/kit/driver.hpp>

#include <algorithm>

namespace cuseal::cuda {
namespace {

// A layer is one warp for each of a multiprocessor's schedulers, and four hide the round's latency.
// They go in one block, which is 6% faster than a block each.
constexpr unsigned layer_threads = 128;
constexpr unsigned most_layers = 4;
constexpr int hashes_per_launch = 1024;

__device__ Digest make_hash(const Workspace& workspace, int hash, std::uint64_t account,
                            std::uint64_t nonce, CacheTiers tiers) {
  const poc2::Input input(hash);
  const unsigned full_blocks = input.full_blocks();
  Workspace::Reader reader(workspace, hash + 1, tiers);
  State state = shabal::initial_state<std::uint32_t>();

  Block next{};
  if (full_blocks > 0) reader.read(0, next);
#pragma unroll 1
  for (unsigned counter = 1;; ++counter) {
    const Block block = next;
    if (counter < full_blocks) reader.read(counter, next);
    // The exit stands here so that ptxas cannot sink the loads past the round that hides them.
    if (counter > full_blocks) break;
    shabal::round<ShabalOps>(state, block.data(), counter);
  }

  const Block last = input.last_block(poc2::seed_of(account, nonce),
                                      [&] { return workspace.load(poc2::hash_count - 1); });
#pragma unroll 2
  for (int i = 0; i < shabal::last_block_rounds; ++i) {
    shabal::round<ShabalOps>(state, last.data(), full_blocks + 1);
  }
  return shabal::digest_of(state);
}

// Makes hashes `first` down to `last`. All that one launch hands to the next is in the output.
__global__ void __launch_bounds__(most_layers* layer_threads, 1)
    make_hashes(poc2::Range range, int first, int last, CacheTiers tiers) {
  // Spare lanes repeat the last nonce. Only in a whole warp do loops run on the uniform datapath.
  const std::size_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (__all_sync(~0U, static_cast<int>(thread >= range.count)) != 0) return;
  const std::size_t column = std::min(thread, range.count - 1);
  const Workspace workspace(range, column);

  for (int hash = first; hash >= last; --hash) {
    const Digest digest = make_hash(workspace, hash, range.account, range.start + column, tiers);
    if (hash == poc2::final_hash) {
      workspace.finish(digest);
    } else {
      workspace.store(hash, digest);
    }
  }
}

// A launch takes as long as its number of layers, rounded up.
std::size_t nonces_per_layer(int device_id) {
  return std::size_t{layer_threads} * multiprocessors(device_id);
}

CacheTiers tiers_for(int device_id, std::size_t layers, std::size_t nonces) {
  // Loads in flight need some of L1, and Hopper keeps much of L2's contents in both its halves.
  const std::size_t l1_bytes =
      device_attribute(device_id, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) * 7 / 8;
  const std::size_t l2_bytes = device_attribute(device_id, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE) / 2;
  const auto in_l1 = static_cast<unsigned>(l1_bytes / (layers * layer_threads * sizeof(Block)));
  return {in_l1, in_l1 + static_cast<unsigned>(l2_bytes / (nonces * sizeof(Block)))};
}

}  // namespace

std::size_t nonces_that_fill(int device_id) { return most_layers * nonces_per_layer(device_id); }

void nonces(Stream stream, const poc2::Range& range, const AfterLaunch& after_launch) {
  const std::size_t layer = nonces_per_layer(stream.device_id());
  for (std::size_t done = 0; done < range.count;) {
    // Equal waves: five layers go as three and two, since one alone would leave the GPU idle.
    const std::size_t layers_left = divide_up(range.count - done, layer);
    const std::size_t layers =
        divide_up(layers_left, divide_up<std::size_t>(layers_left, most_layers));
    const poc2::Range wave = range.slice(done, layers * layer);
    const CacheTiers tiers = tiers_for(stream.device_id(), layers, wave.count);
    const auto threads = static_cast<unsigned>(layers * layer_threads);
    const auto blocks = static_cast<unsigned>(divide_up<std::size_t>(wave.count, threads));

    for (int end = poc2::hash_count; end > 0; end -= hashes_per_launch) {
      const int last = end > hashes_per_launch ? end - hashes_per_launch : poc2::final_hash;
      make_hashes<<<blocks, threads, 0, stream>>>(wave, end - 1, last, tiers);
      check(cudaGetLastError(), "launching a kernel");
      after_launch();
    }
    done += wave.count;
  }
}

}  // namespace cuseal::cuda
