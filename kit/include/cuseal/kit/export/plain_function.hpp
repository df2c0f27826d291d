// What the glue of plain CUDA asks of runtime/. No standard header may slow that glue's compiling.
#pragma once

#include <cuseal/kit/export/registry.hpp>

namespace cuseal::detail {

struct Layout;

struct Part {
  const char* name;
  uint32_t offset;
  const Layout* layout;
};

// How a type lies in memory. `kind` and `flags` are those of note.hpp.
struct Layout {
  uint8_t kind;
  uint8_t flags;
  cuseal_dtype dtype;
  uint32_t size;
  uint32_t alignment;
  uint32_t count;     // Of a struct's fields, or a fixed array's items.
  const Part* parts;  // The fields, or one for the item of a fixed array or of a pointer.
};

struct PlainFunction {
  const char* symbol;
  const char* name;
  const Layout* arguments;  // As one struct, without any stream.
  const Layout* result;
  const void* kernel;  // Or NULL, and then:
  void (*invoke)(void* arguments, void* result, void* stream);
  bool takes_stream;
  bool returns_cuda_status;
};

cuseal_status run_plain(const PlainFunction& function, const cuseal_context* context,
                        const cuseal_value* arguments, int32_t count,
                        cuseal_value* result) noexcept;

template <const PlainFunction& Function>
cuseal_status plain_entry(const cuseal_context* context, const cuseal_value* arguments,
                          int32_t count, cuseal_value* result) {
  return run_plain(Function, context, arguments, count, result);
}

cuseal_status launch_typed(const PlainFunction& kernel, cuseal_stream stream, const uint32_t* grid,
                           const uint32_t* block, uint32_t shared_bytes, void* arguments) noexcept;

namespace gpu_side {
// The glue calls it before each <<<...>>>.
void note_launch() noexcept;
}  // namespace gpu_side

}  // namespace cuseal::detail
