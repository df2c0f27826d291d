// Any described function of a sealed library, as a Python function.
#pragma once

#include "library.hpp"

namespace cuseal::caller {

Object make_function(Callee callee);
Object make_kernel(const Object& launcher);

}  // namespace cuseal::caller
