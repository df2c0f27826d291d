// Failures of system calls.
#pragma once

#include <cuseal/kit/error.hpp>

#include <cerrno>
#include <string>
#include <system_error>

namespace cuseal::os {

// fail(errno, text("opening ", path))
[[noreturn]] inline void fail(int number, const std::string& action) {
  const cuseal_status status = number == EEXIST   ? CUSEAL_ALREADY_EXISTS
                               : number == ENOENT ? CUSEAL_NOT_FOUND
                               : number == ENOMEM ? CUSEAL_OUT_OF_MEMORY
                                                  : CUSEAL_IO_ERROR;
  throw Error(status, text(action, " failed: ", std::generic_category().message(number)));
}

}  // namespace cuseal::os
