// Compaction by a mask, taking by indices, and unique.
#include "core/array/order.hpp"
#include "core/os/memory.hpp"
#include "cpu/array/array.hpp"
#include "cpu/chunks.hpp"

#include <numeric>
#include <vector>

namespace cuseal::cpu {
namespace {

// Packs `item(i)` into `out` for each chosen index, and returns how many there are.
template <class Item, class IsChosen, class MakeItem>
std::int64_t select(const Stream& stream, std::int64_t size, IsChosen is_chosen, MakeItem item,
                    Item* out) {
  const Chunks chunks(size);
  std::vector<std::int64_t> places(chunks.count() + 1);
  chunks.run(stream, [&](std::int64_t chunk, std::int64_t first, std::int64_t end) {
    std::int32_t count = 0;
    for (std::int64_t i = first; i < end; ++i) count += is_chosen(i) ? 1 : 0;
    places[chunk + 1] = count;
  });
  std::partial_sum(places.begin(), places.end(), places.begin());
  chunks.run(stream, [&](std::int64_t chunk, std::int64_t first, std::int64_t /*end*/) {
    // Every item is written, and the next overwrites one that was not chosen: no branch to miss.
    Item* const stop = out + places[chunk + 1];
    for (Item* place = out + places[chunk]; place < stop; ++first) {
      *place = item(first);
      place += is_chosen(first) ? 1 : 0;
    }
  });
  return places.back();
}

}  // namespace

void run(const Stream& stream, const array::Compress& job) {
  const auto is_set = [mask = job.mask](std::int64_t i) { return mask[i] != 0; };
  if (job.in == nullptr) {
    *job.count =
        select(stream, job.size, is_set, std::identity(), static_cast<std::int64_t*>(job.out));
    return;
  }
  array::with_width(job.element_bytes, [&]<class Bits>(Bits) {
    *job.count = select(
        stream, job.size, is_set,
        [in = static_cast<const Bits*>(job.in)](std::int64_t i) { return in[i]; },
        static_cast<Bits*>(job.out));
  });
}

void run(const Stream& stream, const array::Take& job) {
  const std::int64_t inner = job.lines.inner;
  array::with_width(job.element_bytes, [&]<class Bits>(Bits) {
    Chunks(job.size() / inner, Chunks::usual_length / inner)
        .run(stream, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
          for (std::int64_t row = first; row < end; ++row) {
            const Bits* from = static_cast<const Bits*>(job.in) + job.source_of(row);
            Bits* const to = static_cast<Bits*>(job.out) + row * inner;
            inner == 1 ? void(*to = *from) : void(std::copy_n(from, inner, to));
          }
        });
  });
}

void run(const Stream& stream, const array::Unique& job) {
  const std::size_t source_bytes = job.needs_sources() ? sizeof(std::int64_t) : 0;
  const os::Memory sources_memory = os::allocate(job.size * source_bytes, "sorting");
  auto* const sources = static_cast<std::int64_t*>(sources_memory.get());
  array::with_width(job.dtype.bits / 8, [&]<class Bits>(Bits) {
    const os::Memory sorted_memory = os::allocate(job.size * sizeof(Bits), "sorting");
    run(stream, array::Sort{{{1, job.size, 1}},
                            job.dtype,
                            false,
                            job.in,
                            sorted_memory.get(),
                            source_bytes,
                            nullptr,
                            sources});
    const auto* sorted = static_cast<const Bits*>(sorted_memory.get());
    const auto order = array::Order<Bits>::for_sorting(job.dtype, false);

    const os::Memory starts_memory =
        os::allocate((job.size + 1) * sizeof(std::int64_t), "finding the runs");
    auto* const starts = static_cast<std::int64_t*>(starts_memory.get());
    const auto starts_run = [=](std::int64_t i) {
      return i == 0 || order.rank(sorted[i]) != order.rank(sorted[i - 1]);
    };
    const std::int64_t runs = select(stream, job.size, starts_run, std::identity(), starts);
    starts[runs] = job.size;
    Chunks(runs).run(stream, [&](std::int64_t, std::int64_t first, std::int64_t end) {
      for (std::int64_t run = first; run < end; ++run) {
        static_cast<Bits*>(job.values)[run] = sorted[starts[run]];
        if (job.counts != nullptr) job.counts[run] = starts[run + 1] - starts[run];
        if (job.first_indices != nullptr) job.first_indices[run] = sources[starts[run]];
        if (job.inverse == nullptr) continue;
        for (std::int64_t i = starts[run]; i < starts[run + 1]; ++i) job.inverse[sources[i]] = run;
      }
    });
    *job.count = runs;
  });
}

}  // namespace cuseal::cpu
