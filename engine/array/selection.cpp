#include "engine/array/selection.hpp"

#include "engine/array/array.hpp"
#include "engine/memory.hpp"

namespace cuseal::engine {

Array<void> first_of(Stream stream, Array<void> array, std::int64_t count) {
  if (count > array.size() / 8) {
    array.truncate(count);
    return array;
  }
  Array<void> few = empty_on_device_of(stream, array, PerAxis{count}, array.dtype());
  copy(array.is_on_host() ? Stream::on_cpu() : stream,
       StagedView<const void>(leading(array, count)), few);
  return few;
}

// By the indices of the mask, since the result's shape depends on how many they are.
Array<void> compress_along(Stream stream, const StagedView<const void>& a, int axis,
                           const StagedView<const void>& mask) {
  mask.require_rank(1);
  if (mask.size() > a.shape(axis))
    refuse(mask.name(), "has ", mask.size(), " elements, and the axis only ", a.shape(axis));
  const Buffer memory = make_buffer(stream, mask.size() * sizeof(std::int64_t), "indices");
  auto* const indices = static_cast<std::int64_t*>(memory.get());
  Count count;
  if (mask.size() > 0) {
    run_array_job(stream, [&](Placement& place) {
      return array::Compress{mask.size(), sizeof(std::int64_t),
                             nullptr,     static_cast<const std::uint8_t*>(place(mask)),
                             indices,     place(count.view())};
    });
  }
  Array<void> taken =
      empty_on_device_of(stream, a, with_extent(a.shape(), axis, count.value), a.dtype());
  if (taken.size() == 0) return taken;
  run_array_job(stream, [&](Placement& place) {
    return array::Take{lines_along(a.shape(), axis, axis + 1),
                       taken.element_bytes(),
                       place(a),
                       indices,
                       count.value,
                       place(taken)};
  });
  return taken;
}

}  // namespace cuseal::engine
