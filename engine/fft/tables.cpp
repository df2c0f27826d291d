#include "engine/fft/tables.hpp"

#include <numbers>

namespace cuseal::engine {
namespace {

constexpr const char* purpose = "a plan of these `lengths`";

// cos(x) for a first power of 0, and sin(x) / x for 1, up to pi / 4. With libm's, the static
// archive would need -lm.
template <int First, class Wide>
Wide taylor_series(Wide square) {
  Wide sum = 1;
  CUSEAL_UNROLL
  for (int power = First + 16; power > First; power -= 2)
    sum = 1 - square * (Wide{1} / (power * (power - 1))) * sum;
  return sum;
}

// e^(-2 pi i turn / whole), from an angle of at most an eighth of a turn, which rounds least.
template <class Real>
fft::Complex<Real> root_of(std::int64_t turn, std::int64_t whole) {
  const std::int64_t quarters = (8 * turn + whole) / (2 * whole);
  using Wide = std::conditional_t<sizeof(Real) == 4, double, long double>;
  const Wide angle = std::numbers::pi_v<Wide> / 2 * (4 * turn - quarters * whole) / whole;
  fft::Complex<Real> root{static_cast<Real>(taylor_series<0>(angle * angle)),
                          static_cast<Real>(-angle * taylor_series<1>(angle * angle))};
  for (int i = 0; i < quarters % 4; ++i) root = root.times_minus_i();
  return root;
}

}  // namespace

template <class Real>
fft::Complex<Real>* Tables<Real>::reserve(std::size_t count) {
  return static_cast<fft::Complex<Real>*>(
      memory_->reserve(stream_, count * sizeof(fft::Complex<Real>), purpose));
}

template <class Real>
template <class Item>
const Item* Tables<Real>::keep(const std::vector<Item>& items) {
  return static_cast<const Item*>(memory_->keep(stream_, as_bytes(std::span(items)), purpose));
}

template <class Real>
fft::Stage<Real> Tables<Real>::stage(unsigned radix, unsigned span, bool has_matrix) {
  fft::Stage<Real>& stage = stages_[{radix, span, has_matrix}];
  if (stage.radix > 0) return stage;
  std::vector<fft::Complex<Real>> twiddles;
  const int rows = span == 1 ? 0 : has_matrix ? radix : fft::twiddle_rows(radix);
  for (int row = 0; row < rows; ++row) {
    for (unsigned i = 0; i < span; ++i)
      twiddles.push_back(
          root_of<Real>(i * (has_matrix ? row : fft::power_in_row(row)), radix * span));
  }
  return stage = {radix, span, keep(twiddles), has_matrix ? matrix(radix) : fft::Matrix<Real>()};
}

template <class Real>
fft::Matrix<Real> Tables<Real>::matrix(unsigned prime) {
  std::vector<std::uint8_t> powers;
  for (unsigned generator = 2; powers.size() < prime - 1; ++generator) {
    powers = {1};
    while (powers.back() * generator % prime != 1)
      powers.push_back(powers.back() * generator % prime);
  }
  std::vector<fft::Complex<Real>> roots(prime + fft::Matrix<Real>::spare);
  for (std::size_t i = 0; i < roots.size(); ++i)
    roots[i] = root_of<Real>(powers[i % (prime - 1)], prime).conjugate();
  return {keep(powers), keep(roots)};
}

template <class Real>
fft::Schedule<Real> Tables<Real>::schedule(unsigned length, const fft::Stages& stages,
                                           fft::Use use) {
  const unsigned first = stages.radices[0];
  const bool is_halved = use == fft::Use::real && fft::can_halve(first) && first > 2;
  fft::Schedule<Real> schedule{
      length, is_halved ? first / 2 + 1 : first, stages.block_pitch, 0, stages.is_wide, {},
      nullptr};
  std::vector<std::uint16_t> places{0};
  unsigned span = length;
  for (const unsigned radix : stages.radices) {
    span /= radix;
    const bool has_matrix = schedule.count + stages.matrices >= std::ssize(stages.radices);
    schedule.stages.at(schedule.count++) = stage(radix, span, has_matrix);
    const unsigned stride = schedule.count == 1 ? schedule.block_pitch : span;
    const std::size_t known = places.size();
    for (std::size_t k = known; k < known * radix; ++k)
      places.push_back(places[k - known] + stride);
  }
  for (unsigned k = 0; k < length; ++k) {
    if (k % first >= schedule.blocks) places[k] = places[length - k] | schedule.mirrored;
  }
  schedule.places = keep(places);
  return schedule;
}

template <class Real>
fft::Roots<Real> Tables<Real>::roots(std::int64_t whole, std::int64_t count) {
  constexpr std::int64_t low_count = fft::Roots<Real>::low_count;
  const auto powers = [&](std::int64_t size, std::int64_t step) {
    std::vector<fft::Complex<Real>> table(size);
    for (std::int64_t i = 0; i < size; ++i) table[i] = root_of<Real>(i * step, whole);
    return keep(table);
  };
  fft::Roots<Real>& roots = roots_[{whole, count}];
  if (roots.low != nullptr) return roots;
  return roots = {powers(std::min(count, low_count), 1),
                  powers(divide_up(count, low_count), low_count)};
}

template class Tables<float>;
template class Tables<double>;

}  // namespace cuseal::engine
