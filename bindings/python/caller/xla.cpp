#include "xla.hpp"

#include "arguments.hpp"
#include "call.hpp"
#include "xla_buffers.hpp"

#include <cuseal/kit/error.hpp>

#include <bit>
#include <cstring>
#include <map>
#include <mutex>
#include <shared_mutex>

namespace cuseal::caller {
namespace {

using Words = std::vector<std::int64_t>;

// An executable holds a name and no address, so it stays valid in another process.
class Names {
 public:
  static Names& only() {
    static Names& names = *new Names;
    return names;
  }

  // Its symbol, with a mark for each earlier function that has the same.
  std::string name_of(const Callee& callee) {
    const std::scoped_lock lock(mutex_);
    std::string name = callee.description.symbol;
    while (callees_.try_emplace(name, &callee).first->second != &callee) name += "'";
    return name;
  }

  const Callee& find(std::string_view name) {
    // An entry is never changed or removed.
    static thread_local const std::pair<const std::string, const Callee*>* latest = nullptr;
    if (latest != nullptr && latest->first == name) return *latest->second;
    const std::shared_lock lock(mutex_);
    const auto found = callees_.find(name);
    if (found != callees_.end()) return *(latest = &*found)->second;
    throw Failure(CUSEAL_NOT_FOUND, text(name, " has not been given to jax_op in this process"));
  }

 private:
  std::shared_mutex mutex_;
  std::map<std::string, const Callee*, std::less<>> callees_;
};

// A value is its tag and a word. The items of a list follow it, and the bytes of a string.
void encode(const cuseal_value& value, PyObject* buffers, Words& words) {
  std::int64_t word =
      value.tag == CUSEAL_VALUE_FLOAT ? std::bit_cast<std::int64_t>(value.real) : value.integer;
  if (value.tag == CUSEAL_VALUE_TENSOR && value.pointer == nullptr) {
    word = to_integer(call_method(buffers, "__next__"));
  } else if (value.tag >= CUSEAL_VALUE_TENSOR) {
    throw Misuse(PyExc_TypeError, "an operator of JAX takes no object, and only JAX's arrays");
  }
  words.insert(words.end(), {value.tag, word});
  if (value.tag == CUSEAL_VALUE_LIST) {
    for (const auto& item : std::span(static_cast<cuseal_value*>(value.pointer), word))
      encode(item, buffers, words);
  } else if (value.tag == CUSEAL_VALUE_STRING && word > 0) {
    const std::size_t start = words.size();
    words.resize(start + (word + 7) / 8);
    std::memcpy(&words[start], value.pointer, word);
  }
}

class Decoder {
 public:
  Decoder(std::span<const std::int64_t> words, XlaBuffers& buffers,
          std::pmr::memory_resource& memory)
      : rest_(words), buffers_(buffers), values_(&memory) {
    values_.reserve(words.size() / 2);  // So that none moves.
  }

  std::int64_t word() { return *take(1); }

  cuseal_value value() {
    cuseal_value read{static_cast<std::int32_t>(word()), word(), 0, nullptr};
    read.real = std::bit_cast<double>(read.integer);
    if (read.tag == CUSEAL_VALUE_TENSOR) read.pointer = &buffers_.tensor(read.integer);
    if (read.tag == CUSEAL_VALUE_STRING)
      read.pointer = const_cast<std::int64_t*>(take((read.integer + 7) / 8));
    if (read.tag != CUSEAL_VALUE_LIST) return read;
    const std::size_t first = values_.size();
    if (static_cast<std::size_t>(read.integer) > values_.capacity() - first) refuse_attributes();
    values_.resize(first + read.integer);
    for (std::int64_t i = 0; i < read.integer; ++i) values_[first + i] = value();
    read.pointer = values_.data() + first;
    return read;
  }

  [[noreturn]] static void refuse_attributes() {
    throw Failure(CUSEAL_INVALID_ARGUMENT, "this custom call was not made by jax_op");
  }

 private:
  const std::int64_t* take(std::size_t count) {
    if (count > rest_.size()) refuse_attributes();
    return std::exchange(rest_, rest_.subspan(count)).data();
  }

  std::span<const std::int64_t> rest_;
  XlaBuffers& buffers_;
  std::pmr::vector<cuseal_value> values_;
};

void run(const xla::CallFrame& frame, cuseal_stream stream) {
  using xla::Attributes;
  const Attributes& attributes = frame.attributes;
  if (attributes.count != 2 || attributes.types[0] != Attributes::array ||
      attributes.types[1] != Attributes::string)
    Decoder::refuse_attributes();
  const auto& words = *static_cast<const xla::Array*>(attributes.values[0]);
  const auto& name = *static_cast<const xla::String*>(attributes.values[1]);
  const Callee& callee = Names::only().find({name.start, name.size});

  std::array<std::byte, 2048> usual_room;
  std::pmr::monotonic_buffer_resource memory(usual_room.data(), usual_room.size());
  XlaBuffers buffers(frame, stream, callee, memory);
  Decoder decoder({static_cast<const std::int64_t*>(words.data), words.size / 2}, buffers, memory);
  const cuseal_value arguments = decoder.value();
  if (static_cast<std::size_t>(arguments.integer) != callee.description.parameters.size())
    Decoder::refuse_attributes();
  buffers.offer_from(decoder.word());

  cuseal_value result{};
  const std::unique_ptr<cuseal_value, void (*)(cuseal_value*)> owner(
      callee.entry == nullptr ? nullptr : &result, callee.release_result);
  invoke(
      callee, buffers.context(),
      {static_cast<cuseal_value*>(arguments.pointer), static_cast<std::size_t>(arguments.integer)},
      result);
  const bool is_status = result.tag == CUSEAL_VALUE_INT || result.tag == CUSEAL_VALUE_UINT;
  if (is_status && result.integer != 0)
    throw Failure(CUSEAL_INTERNAL_ERROR,
                  text(callee.description.label(), " returned ", result.integer));
  buffers.deliver(result);
}

xla::Error* error_for(const xla::CallFrame& frame, const char* message, cuseal_status status) {
  using xla::ErrorRequest;
  ErrorRequest request{{sizeof request, nullptr}, message, ErrorRequest::internal};
  if (status == CUSEAL_INVALID_ARGUMENT) request.code = ErrorRequest::invalid_argument;
  if (status == CUSEAL_OUT_OF_MEMORY) request.code = ErrorRequest::resource_exhausted;
  return frame.api->create_error(&request);
}

xla::Error* handle(const xla::CallFrame* frame, bool is_on_gpu) noexcept try {
  xla::Extension* extension = frame->head.extension;
  if (extension != nullptr && extension->type == xla::Extension::metadata) {
    xla::Metadata& answer = *reinterpret_cast<xla::MetadataRequest*>(extension)->answer;
    answer.version = {{sizeof answer.version, nullptr}, 0, 1};
    answer.traits = 0;
    return nullptr;
  }
  cuseal_stream stream = default_cpu_stream;
  if (is_on_gpu) {
    xla::StreamRequest request{{sizeof request, nullptr}, frame->context, nullptr};
    if (xla::Error* error = frame->api->get_stream(&request)) return error;
    check(runtime().stream_from_handle(request.stream, &stream));
  }
  run(*frame, stream);
  return nullptr;
} catch (const Failure& failure) {
  return error_for(*frame, failure.what(), failure.status);
} catch (const std::exception& error) {
  return error_for(*frame, error.what(), CUSEAL_INTERNAL_ERROR);
}

}  // namespace

Object xla_attributes(const Callee& callee, PyObject* arguments, PyObject* buffers) {
  std::vector<PyObject*> objects;
  for (const bindings::Member& parameter : callee.description.parameters) {
    objects.push_back(PyDict_GetItemString(arguments, parameter.name.c_str()));
    if (objects.back() == nullptr && !parameter.value)
      throw Misuse(PyExc_TypeError, "`" + parameter.name + "` is missing");
  }
  Arguments converted(callee);
  converted.allow_placeholders();
  converted.convert(objects);
  const auto values = converted.values();
  const Object next_buffer = owned(PyObject_GetIter(buffers));
  Words words;
  encode({CUSEAL_VALUE_LIST, std::ssize(values), 0, const_cast<cuseal_value*>(values.data())},
         next_buffer, words);
  words.push_back(to_integer(call_method(next_buffer, "__next__")));
  return tuple(string(Names::only().name_of(callee)),
               owned(PyBytes_FromStringAndSize(reinterpret_cast<const char*>(words.data()),
                                               std::ssize(words) * 8)));
}

Object xla_handlers() {
  const auto capsule = [](auto* handler) {
    return owned(PyCapsule_New(reinterpret_cast<void*>(handler), nullptr, nullptr));
  };
  return tuple(capsule(+[](xla::CallFrame* frame) { return handle(frame, false); }),
               capsule(+[](xla::CallFrame* frame) { return handle(frame, true); }));
}

}  // namespace cuseal::caller
