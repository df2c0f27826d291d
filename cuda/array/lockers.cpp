#include "cuda/array/lockers.hpp"

#include <cuseal/kit/capture.hpp>

#include <array>
#include <atomic>

namespace cuseal::cuda {

std::optional<Locker> locker_of(Stream stream) {
  using Id = unsigned long long;
  static std::array<std::atomic<Id>, locker_count> owners;
  static std::array<std::atomic<std::uint64_t>, locker_count> launches;
  static std::array<std::atomic<Id>, 61> recent_callers;

  if (is_capturing(stream)) return std::nullopt;
  Id id = 0;
  check(cuStreamGetId(stream, &id), "asking which stream this is");
  ++id;  // So that 0 is nobody's.
  // A stream that is made for one call takes no locker.
  const bool is_known = recent_callers[id % recent_callers.size()].exchange(id) == id;
  for (int number = 0; number < locker_count; ++number) {
    Id owner = owners[number].load();
    if (owner == 0 && is_known && owners[number].compare_exchange_strong(owner, id)) owner = id;
    if (owner != id) continue;
    const std::uint64_t stamp = ++launches[number];
    if (stamp <= UINT32_MAX) return Locker{number, static_cast<std::uint32_t>(stamp)};
  }
  return std::nullopt;
}

}  // namespace cuseal::cuda
