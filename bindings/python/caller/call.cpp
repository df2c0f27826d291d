#include "call.hpp"

#include "arguments.hpp"
#include "host.hpp"
#include "results.hpp"
#include "torch.hpp"
#include "typed_call_x86_64.hpp"

#include <memory>

namespace cuseal::caller {
namespace {

using ArrayArgument = Arguments::ArrayArgument;

bool holds_array(const bindings::Type& type) {
  return type.kind == bindings::Kind::array || std::ranges::any_of(type.items, holds_array);
}

class Call {
 public:
  Call(const Callee& callee, PyObject* given_stream)
      : callee_(callee),
        given_(given_stream == Py_None ? nullptr : given_stream),
        arguments_(callee) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    if (result_.tag != CUSEAL_VALUE_NONE) callee_.release_result(&result_);
  }

  Object run(std::span<PyObject* const> objects) {
    arguments_.convert(objects);
    refuse_if_recorded();
    const Borrowed* first = arguments_.find_array([](const Borrowed&) { return true; });
    const Borrowed* leader =
        arguments_.find_array([](const Borrowed& each) { return each.is_on_gpu(); });
    if (given_ == nullptr) {
      choose_stream(first, leader);
    } else {
      for_argument(callee_.description.label(), "stream", [&] { take_stream(leader); });
    }
    const Framework* owner =
        given_ == nullptr && leader != nullptr ? &leader->framework() : nullptr;
    const bool blocks = stream_.device_type == CUSEAL_CUDA && must_block(first);
    prepare_arrays(owner);

    // The first array gives the results their kind, and may not be the one that chose the stream.
    const Framework* kind = first == nullptr ? nullptr : &first->framework();
    // Only libcuseal's Python knows which of its results JAX may cut to 32 bits.
    if (is_extension() && leader != nullptr) kind = &leader->framework();
    if (callee_.library->is_libcuseal && kind != nullptr && kind->is_immutable) kind = nullptr;
    const Object named_stream =
        given_ != nullptr || kind == owner ? Object(given_) : address(stream_.handle);
    if (is_extension()) {
      Host host(kind, stream_, own_,
                stream_.device_type == CUSEAL_CPU ? nullptr : named_stream.get());
      launch_and_mark(host, blocks, owner);
      host.issue_warnings();
      return to_python(*callee_.library, callee_.description.result, result_, host);
    }
    Allocator allocator(kind, stream_, own_, named_stream);
    if (callee_.library->is_libcuseal) allocator.keep_to_current_stream();
    launch_and_mark(allocator, blocks, owner);
    arguments_.write_back();
    return to_python(*callee_.library, callee_.description.result, result_, allocator);
  }

 private:
  template <class Step>
  void for_each_array(const Step& step) {
    arguments_.for_each_array([&](ArrayArgument& each) {
      for_argument(callee_.description.label(), each.parameter->name, [&] { step(each.array); });
    });
  }

  [[nodiscard]] bool is_extension() const { return callee_.description.is_extension; }
  [[nodiscard]] bool is_on(Stream::Use use) const { return own_ != nullptr && own_->use() == use; }
  [[nodiscard]] bool is_queued() const { return is_on(Stream::Use::queue) && !own_->is_cpu(); }

  void refuse_if_recorded() {
    const auto is_torch = [](const Borrowed& array) { return array.framework().is_torch; };
    if (arguments_.find_array(is_torch) == nullptr) return;
    // An extension is as silent about it as under PyTorch's build.
    if (is_extension()) return (void)Torch::get().is_tracing();
    if (!Torch::get().is_recording()) return;
    for_each_array([&](const Borrowed& array) {
      if (is_torch(array)) Torch::get().refuse_if_recorded(array.object());
    });
  }

  void choose_stream(const Borrowed* first, const Borrowed* leader) {
    if (leader != nullptr) {
      const int device_id = leader->tensor().device.device_id;
      stream_ = {CUSEAL_CUDA, device_id,
                 leader->framework().current_stream(device_id).value_or(nullptr)};
    } else if (callee_.description.is_plain) {
      // A function that takes no stream finds its GPU as it would in C.
      if (callee_.description.takes_stream) stream_ = runtime().stream_best();
    } else if (first == nullptr && !is_extension()) {
      const cuseal_object* object = arguments_.first_object();
      stream_ = object == nullptr
                    ? runtime().stream_best()
                    : cuseal_stream{object->device.device_type, object->device.device_id, nullptr};
    } else if (callee_.library->is_libcuseal && is_long()) {
      own_ = Stream::on_cpu(0);
      stream_ = own_->raw();
    }
  }

  void take_stream(const Borrowed* leader) {
    if (!StreamBox::is(given_)) {
      stream_ = foreign_stream(given_, leader == nullptr
                                           ? std::nullopt
                                           : std::optional(leader->tensor().device.device_id));
      return;
    }
    const std::shared_ptr<Stream>& stream = StreamBox::of(given_);
    stream_ = stream->raw();
    if (stream->use() != Stream::Use::borrowed) own_ = stream;
  }

  // Whether it may be worth a thread, so that this one can watch for signals.
  bool is_long() {
    double elements = 0;
    arguments_.for_each_array([&](const ArrayArgument& each) {
      const cuseal_tensor& tensor = each.array.tensor();
      double size = tensor.shape == nullptr ? 1 << 20 : 1;
      for (int axis = 0; tensor.shape != nullptr && axis < tensor.ndim; ++axis)
        size *= static_cast<double>(tensor.shape[axis]);
      elements += size;
    });
    // These two take a million elements in less time than the thread would take to start.
    const std::string& name = callee_.description.name;
    return elements >= (name == "array_reduce" || name == "array_scan" ? 1 << 25 : 1 << 20);
  }

  // Nothing else would keep Python from the memory of an array that has no stream to wait on.
  bool must_block(const Borrowed* first) {
    if (is_on(Stream::Use::one_call)) return true;
    // With no array, its results would be ours. An object keeps its own calls in order.
    bool has_own_arrays =
        first == nullptr && !callee_.description.is_plain &&
        (arguments_.first_object() == nullptr || holds_array(callee_.description.result));
    const Borrowed* unordered = arguments_.find_array([&](const Borrowed& array) {
      // An extension does its own copying, and often takes an empty one to mean none.
      if (is_extension() && !array.is_on_gpu()) return false;
      if (array.own() == nullptr)
        return !array.is_on_gpu() || !array.framework().has_current_stream();
      has_own_arrays = true;
      return !array.is_on_gpu() && !(is_queued() && array.own()->is_pinned());
    });
    return unordered != nullptr || (has_own_arrays && !is_queued() && !is_capturing(stream_));
  }

  void prepare_arrays(const Framework* owner) {
    for_each_array([&](Borrowed& array) {
      is_queued() && array.own() != nullptr ? array.prepare_for_queue()
                                            : array.prepare_for(stream_, owner);
    });
  }

  // Only a call that refused its arguments is sure to have written nothing.
  void launch_and_mark(Allocator& allocator, bool blocks, const Framework* owner) {
    try {
      launch(allocator, blocks);
    } catch (const Failure& failure) {
      if (failure.status != CUSEAL_INVALID_ARGUMENT) mark_used();
      allocator.rethrow_failure(callee_.description.label());
      throw;
    } catch (const Raised&) {
      mark_used();
      throw;
    }
    mark_used();
    if (blocks || stream_.device_type == CUSEAL_CPU) return;
    arguments_.for_each_array([&](const ArrayArgument& each) {
      if (given_ != nullptr) {
        each.array.lend_to(stream_, given_);
      } else if (&each.array.framework() != owner) {
        each.array.hand_back(stream_);
      }
    });
  }

  void mark_used() {
    arguments_.for_each_array([&](const ArrayArgument& each) {
      if (is_queued()) each.array.mark_queued_on(own_);
      each.array.mark_written();
    });
  }

  void launch(Allocator& allocator, bool blocks) {
    const cuseal_context context = allocator.context();
    // While Python exits, a second thread could not take the GIL to allocate.
    if (is_on(Stream::Use::one_call) && is_long() && Py_IsInitialized() != 0)
      return own_->run_interruptibly(
          [&] { invoke(callee_, context, arguments_.values(), result_); });
    // An extension counts on the GIL, unless it gives that up.
    std::optional<WithoutGil> unlocked;
    if (!is_extension()) unlocked.emplace();
    invoke(callee_, context, arguments_.values(), result_);
    if (blocks) check(runtime().stream_synchronize(stream_));
  }

  const Callee& callee_;
  PyObject* given_;  // What the caller named as the stream, or NULL.
  Arguments arguments_;
  cuseal_stream stream_ = default_cpu_stream;
  std::shared_ptr<Stream> own_;  // The stream, if it is one of ours.
  cuseal_value result_{};
};

}  // namespace

void invoke(const Callee& callee, const cuseal_context& context,
            std::span<const cuseal_value> values, cuseal_value& result) {
  const cuseal_status status =
      callee.entry != nullptr
          ? callee.entry(&context, values.data(), static_cast<int>(values.size()), &result)
          : call_typed(callee.typed_function, context.stream, callee.description.parameters,
                       values);
  if (status != CUSEAL_OK) throw Failure(status, callee.last_error(), callee.last_error_cause());
}

Object call_function(const Callee& callee, std::span<PyObject* const> arguments, PyObject* stream) {
  // An extension's code counts on the GIL, so where there is none its calls take turns.
  const CriticalSection turn(callee.description.is_extension ? callee.library->module.get()
                                                             : nullptr);
  return Call(callee, stream).run(arguments);
}

}  // namespace cuseal::caller
