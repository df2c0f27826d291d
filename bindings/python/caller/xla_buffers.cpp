#include "xla_buffers.hpp"

#include "dlpack.hpp"
#include "stream.hpp"

#include <cuseal/kit/tensor.hpp>

#include <memory>

namespace cuseal::caller {
namespace {

cuseal_dtype dtype_of_xla(int number) {
  const auto with = [](int code, int bits) {
    return cuseal_dtype{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(bits), 1};
  };
  if (number == 1) return with(CUSEAL_BOOL, 8);
  if (number >= 2 && number <= 5) return with(CUSEAL_INT, 8 << (number - 2));
  if (number >= 6 && number <= 9) return with(CUSEAL_UINT, 8 << (number - 6));
  if (number >= 10 && number <= 12) return with(CUSEAL_FLOAT, 16 << (number - 10));
  if (number == 15 || number == 18) return with(CUSEAL_COMPLEX, number == 15 ? 64 : 128);
  if (number == 16) return with(CUSEAL_BFLOAT, 16);
  if (number == 19 || number == 20)
    return with(number == 19 ? CUSEAL_FLOAT8_E5M2 : CUSEAL_FLOAT8_E4M3FN, 8);
  throw Failure(CUSEAL_INVALID_ARGUMENT, text("no function takes XLA's element type ", number));
}

// One of XLA's results while the function has it, or else scratch memory.
struct Block {
  cuseal_array array;
  cuseal_stream stream;
  bool* is_taken;
  std::array<std::int64_t, CUSEAL_MAX_RANK> shape;
};

void release_block(cuseal_array* array) {
  const std::unique_ptr<Block> block(static_cast<Block*>(array->owner));
  if (block->is_taken == nullptr) {
    known_runtime().buffer_release(block->stream, array->tensor.data);
  } else {
    *block->is_taken = false;
  }
}

using OwnedArray = std::unique_ptr<cuseal_array, void (*)(cuseal_array*)>;

std::size_t bytes_of(const cuseal_tensor& tensor) {
  std::size_t bytes = tensor.dtype.bits / 8;
  for (int axis = 0; axis < tensor.ndim; ++axis) bytes *= tensor.shape[axis];
  return bytes;
}

OwnedArray make_block(cuseal_stream stream, const cuseal_tensor& like, void* data, bool* is_taken) {
  if (like.device.device_type == CUSEAL_CPU) stream = default_cpu_stream;
  if (is_taken == nullptr) check(runtime().buffer_allocate(stream, bytes_of(like), &data));
  auto* block = new Block{dlpack::versioned(0), stream, is_taken, {}};
  if (is_taken != nullptr) *is_taken = true;
  std::copy_n(like.shape, like.ndim, block->shape.begin());
  block->array.owner = block;
  block->array.release = release_block;
  block->array.tensor = {data, like.device, like.ndim, like.dtype, block->shape.data(), nullptr, 0};
  return {&block->array, release_block};
}

void add_arrays_in(const cuseal_value& value, std::vector<const cuseal_tensor*>& arrays) {
  if (value.tag == CUSEAL_VALUE_ARRAY)
    arrays.push_back(&static_cast<cuseal_array*>(value.pointer)->tensor);
  for (std::int64_t i = 0; value.tag == CUSEAL_VALUE_LIST && i < value.integer; ++i)
    add_arrays_in(static_cast<const cuseal_value*>(value.pointer)[i], arrays);
}

std::string spelled(const cuseal_tensor& tensor) {
  return text(describe(tensor.dtype), " of shape ", describe(Extents(tensor.shape, tensor.ndim)));
}

}  // namespace

XlaBuffers::XlaBuffers(const xla::CallFrame& frame, cuseal_stream stream, const Callee& callee,
                       std::pmr::memory_resource& memory)
    : stream_(stream), callee_(callee), buffers_(&memory) {
  buffers_.reserve(frame.operands.count + frame.results.count);
  for (const xla::Buffers* side : {&frame.operands, &frame.results}) {
    for (const xla::Buffer* each : std::span(side->items, side->count)) {
      buffers_.push_back({{each->data,
                           {stream.device_type, stream.device_id},
                           static_cast<int>(each->rank),
                           dtype_of_xla(each->dtype),
                           each->shape,
                           nullptr,
                           0},
                          false});
    }
  }
}

// Without x64, libcuseal's 64-bit integers are pairs of JAX's 32-bit ones.
bool XlaBuffers::fits(const cuseal_tensor& array, const cuseal_tensor& buffer) const {
  if (callee_.library->is_libcuseal) return bytes_of(array) == bytes_of(buffer);
  return array.dtype == buffer.dtype &&
         std::ranges::equal(Extents(array.shape, array.ndim), Extents(buffer.shape, buffer.ndim));
}

cuseal_status XlaBuffers::allocate(void* self, const cuseal_tensor* like,
                                   cuseal_array** array) noexcept try {
  auto& call = *static_cast<XlaBuffers*>(self);
  const auto offered = std::span(call.buffers_).subspan(call.first_offered_);
  const auto found = std::ranges::find_if(offered, [&](const Buffer& each) {
    return !each.is_taken && like->device.device_type == call.stream_.device_type &&
           call.fits(*like, each.tensor);
  });
  const bool is_result = found != offered.end();
  *array = make_block(call.stream_, *like, is_result ? found->tensor.data : nullptr,
                      is_result ? &found->is_taken : nullptr)
               .release();
  return CUSEAL_OK;
} catch (...) {
  return CUSEAL_OUT_OF_MEMORY;
}

void XlaBuffers::deliver(const cuseal_value& result) {
  if (result.tag == CUSEAL_VALUE_NONE && first_offered_ == buffers_.size()) return;
  std::vector<const cuseal_tensor*> arrays;
  add_arrays_in(result, arrays);
  const auto places = std::span(buffers_).subspan(first_offered_);
  const auto refuse = [&](const std::string& made, const std::string& expected) {
    throw Failure(CUSEAL_INVALID_ARGUMENT, text(callee_.description.label(), " returned ", made,
                                                ", but `results` says ", expected));
  };
  if (arrays.size() != places.size()) refuse(text(arrays.size(), " arrays"), text(places.size()));

  // One that lies in another's place must leave it before any is written.
  std::vector<OwnedArray> moved;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (!fits(*arrays[i], places[i].tensor)) refuse(spelled(*arrays[i]), spelled(places[i].tensor));
    const auto holds_it = [&](const Buffer& each) { return each.tensor.data == arrays[i]->data; };
    if (holds_it(places[i]) || std::ranges::none_of(places, holds_it)) continue;
    cuseal_tensor& aside =
        moved.emplace_back(make_block(stream_, *arrays[i], nullptr, nullptr))->tensor;
    check(runtime().copy(stream_, std::exchange(arrays[i], &aside), &aside));
  }
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const cuseal_tensor& buffer = places[i].tensor;
    cuseal_tensor place{buffer.data,
                        buffer.device,
                        arrays[i]->ndim,
                        arrays[i]->dtype,
                        arrays[i]->shape,
                        nullptr,
                        0};
    if (place.data != arrays[i]->data) check(runtime().copy(stream_, arrays[i], &place));
  }
}

}  // namespace cuseal::caller
