#include <cuseal/library.h>

#include "build_info.hpp"
#include "capi/src/sized.hpp"

using namespace cuseal;

void cuseal_abi_version(int32_t* major, int32_t* minor) {
  if (major != nullptr) *major = CUSEAL_ABI_MAJOR;
  if (minor != nullptr) *minor = CUSEAL_ABI_MINOR;
}

const char* cuseal_version() { return build::version; }

cuseal_status cuseal_get_build_info(cuseal_build_info* info) {
  return guarded(__func__, [&] {
    fill_sized("info", info, [] {
      return cuseal_build_info{0, build::cuda_version, build::architectures, build::modules,
                               build::compiler};
    });
  });
}
