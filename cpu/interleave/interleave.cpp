#include "cpu/interleave/interleave.hpp"

#include "cpu/chunks.hpp"
#include "cpu/interleave/bilinear_rgb.hpp"

#include <vector>

namespace cuseal::cpu {
namespace {

using namespace interleave;

// Any job, a pixel at a time.
template <class AnyShader>
class Pixelwise {
 public:
  explicit Pixelwise(const Job& job) : job_(&job), columns_(job.panel.width) {
    for (int x = 0; x < job.panel.width; ++x)
      columns_[x] = job.rightward.tap<AnyShader::is_bilinear>(x);
  }

  template <class AnyPattern>
  void paint(const AnyPattern& pattern, std::int64_t frame, int y, int first, int end,
             typename AnyShader::Element* __restrict out) const {
    const AnyShader shader(*job_, job_->views.data(), frame, y);
    const int channels = job_->panel.channels;
    for (int x = first; x < end; x += run_pixels) {
      const auto run = pattern.run(x, y);
      for (int i = 0; i < std::min(run_pixels, end - x); ++i)
        shader.paint(run, i, columns_[x + i], out + (x + i) * channels);
    }
  }

 private:
  const Job* job_;
  std::vector<Tap> columns_;
};

template <class T, class Painter, class AnyPattern>
void paint_rows(const Stream& stream, const Job& job, const AnyPattern& pattern) {
  const Layout& panel = job.panel;
  const Painter painter(job);
  const Chunks rows(panel.frames * panel.height, Chunks::usual_length / panel.row_bytes());
  rows.run(stream, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
    for (std::int64_t row = first; row < end; ++row) {
      const auto [frame, y] = std::pair<std::int64_t, int>(row / panel.height, row % panel.height);
      T* out = reinterpret_cast<T*>(job.out + panel.offset(frame, y));
      const int margin = job.upward.covers(y) ? job.rightward.margin() : panel.width;
      for (int x = 0; x < margin; ++x) {
        paint_black(panel.channels, out + x * panel.channels);
        paint_black(panel.channels, out + (panel.width - 1 - x) * panel.channels);
      }
      painter.paint(pattern, frame, y, margin, panel.width - margin, out);
    }
  });
}

}  // namespace

void paint(const Stream& stream, const Job& job, const Pattern& pattern) {
  with_shader(job, pattern, [&]<class AnyShader>(std::type_identity<AnyShader>, const auto& any) {
    if (BilinearRgb::suits(job)) return paint_rows<std::uint8_t, BilinearRgb>(stream, job, any);
    paint_rows<typename AnyShader::Element, Pixelwise<AnyShader>>(stream, job, any);
  });
}

void see(const Stream& stream, const EyeJob& job, const Pattern& pattern) {
  interleave::see(job, pattern, [&](std::int64_t count, int cost, const auto& step) {
    const Chunks chunks(count, Chunks::usual_length / cost);
    chunks.run(stream, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
      for (std::int64_t index = first; index < end; ++index) step(index);
    });
  });
}

}  // namespace cuseal::cpu
