#include "cuda/interleave/interleave.hpp"

#include "cuda/interleave/merge.cuh"
#include "cuda/runtime/launch.cuh"

namespace cuseal::cuda {
namespace {

using namespace interleave;

// A block is a patch of the panel, so that its threads share the texels that they fetch.
constexpr int block_rows = 8;
constexpr int block_threads = warp_threads * block_rows;
static_assert(block_threads >= most_views);

template <class AnyShader, class AnyPattern>
__global__ void __launch_bounds__(block_threads)
    paint_pixels(const __grid_constant__ Job job, const __grid_constant__ AnyPattern pattern,
                 std::int64_t first_frame) {
  // Neighbouring threads want different views, and a parameter serves one address at a time.
  __shared__ std::array<const std::byte*, most_views> views;
  const int thread = threadIdx.y * warp_threads + threadIdx.x;
  if (thread < job.view_count) views[thread] = job.views[thread];
  __syncthreads();

  const int x = blockIdx.x * warp_threads + threadIdx.x;
  const int y = blockIdx.y * block_rows + threadIdx.y;
  const std::int64_t frame = first_frame + blockIdx.z;
  if (x >= job.panel.width || y >= job.panel.height) return;
  auto* out =
      reinterpret_cast<typename AnyShader::Element*>(job.out + job.panel.offset(frame, y, x));
  if (!job.rightward.covers(x) || !job.upward.covers(y))
    return paint_black(job.panel.channels, out);
  const AnyShader shader(job, views.data(), frame, y);
  shader.paint(pattern.run(x, y), 0, job.rightward.tap<AnyShader::is_bilinear>(x), out);
}

template <int Channels, class AnyPattern>
__global__ void __launch_bounds__(block_threads)
    merge_vectors(const __grid_constant__ Job job, const __grid_constant__ AnyPattern pattern,
                  std::int64_t first_frame) {
  const int byte = (blockIdx.x * warp_threads + threadIdx.x) * sizeof(Vector);
  const int y = blockIdx.y * block_rows + threadIdx.y;
  if (byte < job.panel.width * Channels && y < job.panel.height)
    merge<Channels>(job, pattern, first_frame + blockIdx.z, y, byte);
}

template <class AnyPattern>
void launch(Stream stream, void (*kernel)(Job, AnyPattern, std::int64_t), int columns,
            const Job& job, const AnyPattern& pattern) {
  constexpr std::int64_t most_frames = 65535;
  for (std::int64_t first = 0; first < job.panel.frames; first += most_frames) {
    const dim3 grid(divide_up(columns, warp_threads), divide_up(job.panel.height, block_rows),
                    std::min(job.panel.frames - first, most_frames));
    kernel<<<grid, dim3(warp_threads, block_rows), 0, stream>>>(job, pattern, first);
  }
}

}  // namespace

void paint(Stream stream, const Job& job, const Pattern& pattern) {
  with_shader(
      job, pattern,
      [&]<class AnyShader, class AnyPattern>(std::type_identity<AnyShader>, const AnyPattern& any) {
        if (!can_merge(job))
          return launch(stream, paint_pixels<AnyShader, AnyPattern>, job.panel.width, job, any);
        const auto kernel =
            job.panel.channels == 3 ? merge_vectors<3, AnyPattern> : merge_vectors<4, AnyPattern>;
        launch(stream, kernel, job.panel.row_bytes() / sizeof(Vector), job, any);
      });
}

void see(Stream stream, const EyeJob& job, const Pattern& pattern) {
  interleave::see(job, pattern, [&](std::int64_t count, int /*cost*/, const auto& step) {
    for_each_index(stream, count, step);
  });
}

}  // namespace cuseal::cuda
