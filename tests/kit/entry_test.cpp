// The entry of a user's library: who owns what, and for how long. keeper.cpp is that library.
#include "support.hpp"
#if CUSEAL_TESTS_HAVE_DRIVER
#include "driver.hpp"
#endif

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <thread>

using namespace test;

namespace {

// A load of its own, since the loader would share one file's.
class Keeping {
 public:
  Keeping() {
    static int loads = 0;
    const std::string name = std::to_string(getpid()) + "-" + std::to_string(++loads) + ".so";
    const std::filesystem::path copy = CUSEAL_KEEPER_PATH + name;
    std::filesystem::copy_file(CUSEAL_KEEPER_PATH, copy);
    handle_ = dlopen(copy.c_str(), RTLD_NOW);
    std::filesystem::remove(copy);
    REQUIRE(handle_ != nullptr);
    runtime =
        reinterpret_cast<const cuseal_runtime* (*)()>(dlsym(handle_, "keeper_kit__runtime"))();
  }

  void close() { REQUIRE(dlclose(handle_) == 0); }

  cuseal_status attempt(const cuseal_context& context, const std::string& name,
                        std::vector<cuseal_value> arguments, cuseal_value& result) const {
    return runtime->find(("keeper_" + name).c_str())(&context, arguments.data(),
                                                     static_cast<int>(arguments.size()), &result);
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard): some functions give nothing.
  cuseal_value call(const cuseal_context& context, const std::string& name,
                    std::vector<cuseal_value> arguments) const {
    cuseal_value result{};
    const cuseal_status status = attempt(context, name, std::move(arguments), result);
    REQUIRE_MESSAGE(status == CUSEAL_OK, std::string(runtime->last_error()));
    return result;
  }

  // The message of a call that must fail.
  [[nodiscard]] std::string failure(const cuseal_context& context, const std::string& name,
                                    std::vector<cuseal_value> arguments) const {
    cuseal_value result{CUSEAL_VALUE_INT, 1, 0, nullptr};
    CHECK(attempt(context, name, std::move(arguments), result) != CUSEAL_OK);
    CHECK(result.tag == CUSEAL_VALUE_NONE);
    return runtime->last_error();
  }

  const cuseal_runtime* runtime;

 private:
  void* handle_;
};

// A caller's allocator, on libcuseal's memory.
struct Lender {
  struct Loan {
    cuseal_array array;
    Lender* lender;
    std::int64_t length;
  };

  static void take_back(cuseal_array* array) {
    const std::unique_ptr<Loan> loan(static_cast<Loan*>(array->owner));
    CHECK(cuseal_buffer_release(loan->lender->stream, array->tensor.data) == CUSEAL_OK);
    --loan->lender->outstanding;
  }

  static cuseal_status lend(void* self, const cuseal_tensor* like, cuseal_array** array) {
    auto* lender = static_cast<Lender*>(self);
    if (lender->outstanding == lender->most) return CUSEAL_OUT_OF_MEMORY;
    auto* loan = new Loan{{1, 0, nullptr, take_back, 0, *like}, lender, like->shape[0]};
    loan->array.owner = loan;
    loan->array.tensor.shape = &loan->length;
    *array = &loan->array;
    ++lender->outstanding;
    return cuseal_buffer_allocate(lender->stream, 4 * loan->length, &loan->array.tensor.data);
  }

  cuseal_context context() { return {sizeof(cuseal_context), stream, lend, this, nullptr}; }

  cuseal_stream stream;
  int most = -1;
  int outstanding = 0;
};

// Ten int32s on the back end's device.
class Ten {
 public:
  explicit Ten(unsigned seed)
      : bytes(random_bytes(40, seed)), memory_(backend, {40}), tensor_(memory_.tensor()) {
    memory_.write(bytes);
    tensor_.dtype = int32;
    tensor_.shape = &length_;
  }

  operator cuseal_value() { return {CUSEAL_VALUE_TENSOR, 0, 0, &tensor_}; }

  const Bytes bytes;

 private:
  Array memory_;
  std::int64_t length_ = 10;
  cuseal_tensor tensor_;
};

cuseal_context without_allocator(cuseal_stream stream) {
  return {sizeof(cuseal_context), stream, nullptr, nullptr, nullptr};
}

cuseal_value number(std::int64_t integer) { return {CUSEAL_VALUE_INT, integer, 0, nullptr}; }

Bytes bytes_in(cuseal_stream stream, const cuseal_value& array) {
  const cuseal_tensor& source = static_cast<cuseal_array*>(array.pointer)->tensor;
  Bytes bytes(4 * source.shape[0]);
  cuseal_tensor host{bytes.data(), {CUSEAL_CPU, 0}, 1, int32, source.shape, nullptr, 0};
  REQUIRE_OK(cuseal_copy(stream, &source, &host));
  return bytes;
}

// Without the library's table, which may be gone.
template <class Handle>
void release_alone(const cuseal_value& value) {
  auto* handle = static_cast<Handle*>(value.pointer);
  handle->release(handle);
}

}  // namespace

TEST_SUITE_BEGIN("entry");

TEST_CASE("an array and an object each outlive dlclose") {
  Ten x(1);
  Keeping first;
  const cuseal_value array = first.call(without_allocator(backend), "duplicate", {x});
  first.close();
  CHECK(bytes_in(backend, array) == x.bytes);
  release_alone<cuseal_array>(array);

  Keeping second;
  Lender lender{backend};
  const cuseal_value object = second.call(lender.context(), "keep", {x});
  second.close();
  CHECK(lender.outstanding == 1);
  release_alone<cuseal_object>(object);
  CHECK(lender.outstanding == 0);
}

TEST_CASE("an integer of either kind serves as a real number") {
  const Keeping library;
  const cuseal_context context = without_allocator(backend);
  CHECK(library.call(context, "halve", {number(-3)}).real == -1.5);
  CHECK(library.call(context, "halve", {{CUSEAL_VALUE_UINT, INT64_MIN, 0, nullptr}}).real ==
        0x1p62);
}

TEST_CASE("results come from the caller's allocator, and can be taken out of a result") {
  const Keeping library;
  Ten x(2);
  Lender lender{backend};
  cuseal_value bundle = library.call(lender.context(), "bundle", {x, number(0)});
  CHECK(lender.outstanding == 4);
  auto* items = static_cast<cuseal_value*>(bundle.pointer);
  CHECK(bytes_in(backend, static_cast<cuseal_value*>(items[0].pointer)[1]) == Bytes(40, 0));
  const cuseal_value last = items[3];
  items[3].pointer = nullptr;
  library.runtime->release_result(&bundle);
  CHECK(lender.outstanding == 1);
  CHECK(bytes_in(backend, last) == x.bytes);
  release_alone<cuseal_array>(last);
}

TEST_CASE("a failure after the first allocation leaks nothing") {
  const Keeping library;
  Ten x(3);
  Lender lender{backend};
  for (const cuseal_context& context : {lender.context(), without_allocator(backend)}) {
    CHECK(library.failure(context, "bundle", {x, number(1)}) == "keeper_bundle: it went wrong");
    CHECK(library.failure(context, "bundle", {x, number(2)}).find("never made") !=
          std::string::npos);
  }
  for (lender.most = 0; lender.most < 4; ++lender.most) {
    CHECK(library.failure(lender.context(), "bundle", {x, number(0)}) ==
          "keeper_bundle: the caller's allocator gave no array of int32 and shape (10,)");
  }
  CHECK(lender.outstanding == 0);
}

TEST_CASE("a wrong object is refused") {
  const Keeping library;
  const Keeping again;
  const cuseal_context context = without_allocator(backend);
  Ten x(4);
  cuseal_value keeper = library.call(context, "keep", {x});
  cuseal_value token = library.call(context, "token", {});
  CHECK(library.failure(context, "recall", {token}) ==
        "keeper_recall: `keeper` must be a Keeper, not a Token");
  CHECK(library.failure(context, "recall", {x}) ==
        "keeper_recall: `keeper` must be a Keeper, not a tensor");
  CHECK(again.failure(context, "recall", {keeper}).find("another load") != std::string::npos);
  CHECK(library.failure(context, "bump", {keeper, keeper}).find("`witness` must not be the same") !=
        std::string::npos);
  library.runtime->release_result(&keeper);
  library.runtime->release_result(&token);
}

TEST_CASE("a wrong call is refused") {
  const Keeping library;
  cuseal_context context = without_allocator(backend);
  Ten x(5);
  CHECK((library.runtime->find("keeper_absent") == nullptr));
  CHECK(library.failure(context, "bundle", {x}) == "keeper_bundle: `count` must be 2, not 1");
  CHECK(library.failure(context, "bundle", {x, number(3)}) ==
        "keeper_bundle: `failure` must be one of none, in_body, in_result, not 3");
  CHECK(library.failure(context, "duplicate", {{99, 0, 0, nullptr}}) ==
        "keeper_duplicate: `x` must be a tensor, not a value with the tag 99");
  context.size = 0;
  CHECK(library.failure(context, "token", {}).find("`context` must have its size") !=
        std::string::npos);
}

TEST_CASE("threads take turns to write an object, in whichever order they name two") {
  const Keeping library;
  const cuseal_context context = without_allocator(backend);
  Ten x(6);
  std::array keepers{library.call(context, "keep", {x}), library.call(context, "keep", {x})};
  constexpr int calls = 200;
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([&, i] {
        for (int call = 0; call < calls; ++call)
          library.call(context, "bump", {keepers[i % 2], keepers[1 - i % 2]});
      });
    }
  }
  for (cuseal_value& keeper : keepers) {
    CHECK(library.call(context, "bump", {keeper, {}}).integer == 2 * calls + 1);
    library.runtime->release_result(&keeper);
  }
}

TEST_CASE("the calls on an object are in order, on any streams") {
  const Keeping library;
  const std::array<OwnStream, 3> streams;
  Ten before(7);
  Ten after(8);
  cuseal_value keeper = library.call(without_allocator(streams[0]), "keep", {before});
  cuseal_value first = library.call(without_allocator(streams[1]), "recall", {keeper});
  library.call(without_allocator(streams[2]), "replace", {keeper, after});
  cuseal_value second = library.call(without_allocator(streams[0]), "recall", {keeper});
  library.runtime->release_result(&keeper);
  CHECK(bytes_in(streams[0], second) == after.bytes);
  CHECK(bytes_in(streams[1], first) == before.bytes);
  library.runtime->release_result(&first);
  library.runtime->release_result(&second);
}

#if CUSEAL_TESTS_HAVE_DRIVER
TEST_CASE("an object outlives the contexts that have used it") {
  if (backend.device_type != CUSEAL_CUDA) return;
  const Keeping library;
  const cuseal_context context = without_allocator(backend);
  Ten x(9);
  cuseal_value keeper = library.call(context, "keep", {x});
  for (int round = 1; round <= 2; ++round) {
    CUcontext own = create_context();
    CHECK(library.call(context, "bump", {keeper, {}}).integer == round);
    REQUIRE_CUDA(cuCtxDestroy(own));
  }
  library.runtime->release_result(&keeper);
}

TEST_CASE("a graph captures a call that allocates") {
  if (backend.device_type != CUSEAL_CUDA) return;
  const Keeping library;
  const OwnStream stream;
  const InContext context;
  Ten x(9);
  Ten out(10);
  const cuseal_value written = out;
  const Graph graph(stream, [&] {
    cuseal_value copy = library.call(without_allocator(stream), "duplicate", {x});
    REQUIRE_OK(cuseal_copy(stream, &static_cast<cuseal_array*>(copy.pointer)->tensor,
                           static_cast<cuseal_tensor*>(written.pointer)));
    library.runtime->release_result(&copy);
  });
  graph.launch();
  cuseal_value result = library.call(without_allocator(stream), "duplicate", {out});
  CHECK(bytes_in(stream, result) == x.bytes);
  library.runtime->release_result(&result);
}
#endif

TEST_SUITE_END();
