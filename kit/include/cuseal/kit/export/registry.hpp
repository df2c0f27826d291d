// The entries of a library, by their symbols.
#pragma once

#include <cuseal/entry.h>

namespace cuseal::detail {

// Making one adds it to those that find_entry knows.
struct Export {
  Export(const char* symbol, cuseal_entry entry) noexcept;

  const char* symbol;
  cuseal_entry entry;
  const Export* next;
};

cuseal_entry find_entry(const char* symbol);
const cuseal_runtime* runtime();

}  // namespace cuseal::detail
