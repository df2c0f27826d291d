// DLPack's owning structs, around our own tensor, which is laid out as DLTensor.
#pragma once

#include <cuseal/types.h>

#include <cstdint>

namespace cuseal::python::dlpack {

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

static_assert(sizeof(Versioned) == 80 && sizeof(Legacy) == 64);

}  // namespace cuseal::python::dlpack
