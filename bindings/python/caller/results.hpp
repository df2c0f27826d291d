// What an entry gave, as Python's objects.
#pragma once

#include "allocator.hpp"
#include "library.hpp"

namespace cuseal::caller {

// It takes the value's objects, and leaves the rest for the value's owner to release.
Object to_python(const Library& library, const bindings::Type& type, cuseal_value& value,
                 Allocator& allocator);

// Sets the fields of a struct, a dict or a list. Those that hold arrays or strings stay.
void update_struct(const Library& library, const bindings::Type& type, const cuseal_value& value,
                   PyObject* target);

}  // namespace cuseal::caller
