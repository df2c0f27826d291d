// DLPack's owning structs, around our own tensor, which is laid out as DLTensor.
#pragma once

#include <cuseal/types.h>

#include <cstdint>

namespace cuseal::python::dlpack {

inline constexpr std::uint64_t read_only = 1;
inline constexpr std::uint64_t is_copied = 2;

struct Version {
  std::uint32_t major = 1;
  std::uint32_t minor = 1;
};

struct Versioned {
  static constexpr const char* capsule_name = "dltensor_versioned";

  Version version;
  void* manager = nullptr;
  void (*deleter)(Versioned*) = nullptr;
  std::uint64_t flags = 0;
  cuseal_tensor tensor{};
};

struct Legacy {
  static constexpr const char* capsule_name = "dltensor";

  cuseal_tensor tensor{};
  void* manager = nullptr;
  void (*deleter)(Legacy*) = nullptr;
};

// The functions that a type of array offers from DLPack 1.3 on. Each returns 0, or sets an
// exception.
struct ExchangeTable {
  static constexpr const char* capsule_name = "dlpack_exchange_api";

  Version version;
  const void* previous_table;
  const void* allocate;
  const void* take;
  const void* give;
  int (*borrow)(void* object, cuseal_tensor* tensor);  // May be NULL.
  int (*current_stream)(std::int32_t device_type, std::int32_t device_id, void** stream);
};

static_assert(sizeof(Versioned) == 80 && sizeof(Legacy) == 64);

}  // namespace cuseal::python::dlpack
