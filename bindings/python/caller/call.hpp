// One call of a described function: its stream, its order among the frameworks' work, its result.
#pragma once

#include "library.hpp"

#include <span>

namespace cuseal::caller {

// An object for each parameter, or NULL for its default. `stream` may be NULL too.
Object call_function(const Callee& callee, std::span<PyObject* const> arguments, PyObject* stream);

// The call itself, which needs no GIL. Throws a Failure.
void invoke(const Callee& callee, const cuseal_context& context,
            std::span<const cuseal_value> values, cuseal_value& result);

}  // namespace cuseal::caller
