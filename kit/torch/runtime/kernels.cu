// The steps of loops.hpp, on a GPU.
#include "loops.hpp"

#include <algorithm>

namespace cuseal::pytorch {
namespace {

constexpr int threads = 256;

template <class T, class Work>
__global__ void run_steps(const __grid_constant__ Work work) {
  const std::int64_t first = std::int64_t{blockIdx.x} * threads * batch + threadIdx.x;
  if (first < work.walk.count) work.template run<T>(first, threads);
}

template <class T, class Work>
void launch_steps(cudaStream_t stream, const Work& work) {
  const auto blocks = static_cast<unsigned>((work.walk.count - 1) / (threads * batch) + 1);
  run_steps<T><<<blocks, threads, 0, stream>>>(work);
}

// `lanes` threads share a row. They are `spacing` apart, so that neighbours read neighbours.
template <class T>
__global__ void reduce_rows(const __grid_constant__ Reduction work, int lanes, int spacing) {
  alignas(16) __shared__ char shared[threads * sizeof(T)];  // NOLINT(modernize-avoid-c-arrays)
  T* const mine = reinterpret_cast<T*>(shared) + threadIdx.x;
  const int lane = threadIdx.x / spacing % lanes;
  const std::int64_t row = std::int64_t{blockIdx.x} * (threads / lanes) +
                           (spacing == 1 ? threadIdx.x / lanes : threadIdx.x % spacing);
  const auto [result, start] = work.row_at(row < work.outer.count ? row : 0, blockIdx.y);
  *mine = work.of_part<T>(start, blockIdx.y * lanes + lane, work.parts * lanes);
  for (int half = lanes / 2; half > 0; half /= 2) {
    __syncthreads();
    if (lane < half) *mine = work.combine(*mine, mine[half * spacing]);
  }
  if (lane == 0 && row < work.outer.count) work.finish(result, *mine);
}

// Up to `most`, which is one too.
int power_of_two_for(std::int64_t count, int most) {
  int power = 1;
  while (power < count && power < most) power *= 2;
  return power;
}

}  // namespace

void launch(cudaStream_t stream, const Copy& work) {
  with_word(work.width, [&](auto word) { launch_steps<decltype(word)>(stream, work); });
}

void launch(cudaStream_t stream, const Arithmetic& work) {
  with_wide_type(work.wide, [&](auto number) { launch_steps<decltype(number)>(stream, work); });
}

void launch(cudaStream_t stream, const DenseArithmetic& work) { launch_steps<float>(stream, work); }

void launch(cudaStream_t stream, const Scan& work) {
  with_wide_type(work.wide, [&](auto number) { launch_steps<decltype(number)>(stream, work); });
}

void launch(cudaStream_t stream, const Reduction& work) {
  const bool are_rows_dense =
      work.outer.rank == 0 || work.inner.strides[0][0] < work.outer.strides[1][0];
  const int lanes =
      power_of_two_for(work.inner.count / batch,
                       are_rows_dense ? threads : threads / power_of_two_for(work.outer.count, 32));
  const dim3 grid(static_cast<unsigned>((work.outer.count - 1) / (threads / lanes) + 1),
                  static_cast<unsigned>(work.parts));
  with_wide_type(work.wide, [&](auto number) {
    reduce_rows<decltype(number)>
        <<<grid, threads, 0, stream>>>(work, lanes, are_rows_dense ? 1 : threads / lanes);
  });
}

}  // namespace cuseal::pytorch
