// Array.__dlpack__.
#pragma once

#include "array.hpp"

#include <optional>
#include <utility>

namespace cuseal::python {

using IntPair = std::pair<int, int>;

pybind11::capsule export_dlpack(const Array& array, const pybind11::object& stream,
                                std::optional<IntPair> max_version, std::optional<IntPair> device,
                                std::optional<bool> copy);

}  // namespace cuseal::python
