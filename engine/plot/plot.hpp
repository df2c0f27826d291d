// The plot module's work on arrays, on either back end. A GPU's context must be current.
#pragma once

#include "cuda/plot/plot.hpp"
#include "engine/layouts.hpp"

#include <cuseal/kit/stream.hpp>
#include <cuseal/kit/view.hpp>

#include <cstdint>
#include <span>

namespace cuseal::engine {

using BytesIn = View<const std::uint8_t>;
using BytesOut = View<std::uint8_t>;

inline constexpr GpuAlignment scoop_alignment{cuda::plot_alignment};

void shabal256(Stream stream, const BytesIn& messages, const BytesOut& digests);
void nonces(Stream stream, std::uint64_t account, std::uint64_t start, const BytesOut& out);

int scoop_number(const std::uint8_t* gensig, std::uint64_t height);
void hits(Stream stream, const BytesIn& gensig, const BytesIn& scoops,
          const View<std::uint64_t>& out);

void swap_halves(Stream stream, const BytesIn& plot, const BytesOut& out);
void transpose(Stream stream, const BytesIn& scoops, const BytesOut& out);
void compress(Stream stream, const BytesIn& plot, const BytesOut& out);
void recover(Stream stream, std::uint64_t account, std::uint64_t start, const BytesIn& compressed,
             int scoop, const BytesOut& out);

template <class T>
View<T> host_view(const char* name, std::span<T> items) {
  using Item = std::remove_const_t<T>;
  std::int64_t count = std::ssize(items);
  const cuseal_tensor tensor{
      const_cast<Item*>(items.data()), {CUSEAL_CPU, 0}, 1, dtype_of<Item>(), &count, nullptr, 0};
  return View<T>(Tensor(name, &tensor));
}

}  // namespace cuseal::engine
