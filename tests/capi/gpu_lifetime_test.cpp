// Memory lasts for as long as queued work or a graph needs it, whenever its owner lets go.
#include "driver.hpp"
#include "table_users.hpp"

using namespace test;

namespace {

// Overwrites the memory that has been freed, so that work which still needs it goes wrong.
void reuse_freed_memory() {
  REQUIRE_OK(cuseal_stream_synchronize(backend));
  std::vector<std::unique_ptr<Array>> arrays;
  for (int i = 0; i < 16; ++i) {
    arrays.push_back(std::make_unique<Array>(backend, Shape{4096}));
    arrays.back()->write(Bytes(4096, 0xff));
  }
}

}  // namespace

TEST_SUITE_BEGIN("gpu-lifetimes");

TEST_CASE_TEMPLATE("a graph keeps the tables that it has captured", User, PlanUser, MaskUser) {
  const InContext context;
  const OwnStream stream;
  for (const auto let_go : {&User::release, &User::retire}) {
    User user;
    user.create(backend);
    const Graph graph(stream, [&] { user.use(stream); });
    (user.*let_go)();
    REQUIRE_OK(cuseal_stream_synchronize_all(backend));
    reuse_freed_memory();
    for (int replay = 0; replay < 2; ++replay) {
      graph.launch();
      user.check_result(stream);
    }
  }
}

TEST_CASE_TEMPLATE("tables may be made and retired within a capture", User, PlanUser, MaskUser) {
  const InContext context;
  const OwnStream stream;
  User user;
  User unrelated;
  unrelated.create(backend);
  unrelated.use(backend);
  const Graph graph(stream, [&] {
    unrelated.retire();
    user.create(stream);
    user.use(stream);
    user.retire();
  });
  unrelated.check_result(backend);
  reuse_freed_memory();
  graph.launch();
  user.check_result(stream);
}

TEST_CASE_TEMPLATE("tables outlast the work of every stream", User, PlanUser, MaskUser) {
  for (const auto let_go : {&User::release, &User::retire}) {
    const OwnStream earlier;
    const OwnStream later;
    User user;
    user.create(backend);
    user.use(earlier);
    user.use(later);
    (user.*let_go)();
    reuse_freed_memory();
    user.check_result(later);
    REQUIRE_OK(cuseal_stream_synchronize(earlier));
  }
}

TEST_CASE_TEMPLATE("tables outlast the default stream's work, and a capture that it waits for",
                   User, PlanUser, MaskUser) {
  const InContext context;
  CUstream blocking = nullptr;
  REQUIRE_CUDA(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
  for (const bool is_beside_capture : {false, true}) {
    User user;
    user.create(backend);
    user.use(backend);
    if (is_beside_capture) {
      const Graph empty({CUSEAL_CUDA, backend.device_id, blocking}, [&] { user.retire(); });
    } else {
      user.retire();
    }
    reuse_freed_memory();
    user.check_result(backend);
  }
  REQUIRE_CUDA(cuStreamDestroy(blocking));
}

TEST_CASE("a plan outlives the contexts that have used it") {
  PlanUser user;
  user.create(backend);
  for (int round = 0; round < 2; ++round) {
    CUcontext own = create_context();
    user.use(backend);
    user.check_result(backend);
    REQUIRE_CUDA(cuCtxDestroy(own));
  }
  user.retire();
  REQUIRE_OK(cuseal_stream_synchronize_all(backend));
}

TEST_CASE("retired buffers outlast the work of every stream") {
  const OwnStream reader;
  std::int64_t size = 100;
  const Bytes bytes = random_bytes(size, 3);
  Array copy(backend, {size});
  cuseal_tensor pinned{nullptr, {CUSEAL_PINNED, 0}, 1, uint8, &size, nullptr, 0};
  cuseal_tensor buffer{nullptr, {CUSEAL_CUDA, backend.device_id}, 1, uint8, &size, nullptr, 0};
  REQUIRE_OK(cuseal_pinned_allocate(backend, size, &pinned.data));
  REQUIRE_OK(cuseal_buffer_allocate(reader, size, &buffer.data));
  std::ranges::copy(bytes, static_cast<std::uint8_t*>(pinned.data));
  REQUIRE_OK(cuseal_copy(reader, &pinned, &buffer));
  REQUIRE_OK(cuseal_copy(reader, &buffer, copy));

  REQUIRE_OK(cuseal_pinned_retire(backend, pinned.data, size));
  REQUIRE_OK(cuseal_buffer_retire(backend, buffer.data, size));
  reuse_freed_memory();
  REQUIRE_OK(cuseal_stream_synchronize(reader));
  CHECK(copy.read() == bytes);
  REQUIRE_OK(cuseal_trim_memory(backend.device_id));
}

TEST_CASE("a captured stream may retire a buffer, and allocate beside it") {
  const InContext context;
  const OwnStream stream;
  void* retired = nullptr;
  std::int32_t capturing = 0;
  REQUIRE_OK(cuseal_buffer_allocate(stream, 100, &retired));
  const Graph graph(stream, [&] {
    REQUIRE_OK(cuseal_buffer_retire(stream, retired, 100));
    void* own = nullptr;
    REQUIRE_OK(cuseal_buffer_allocate(stream, 100, &own));
    REQUIRE_OK(cuseal_buffer_release(stream, own));
    REQUIRE_OK(cuseal_stream_is_capturing(stream, &capturing));
  });
  CHECK(capturing == 1);
  REQUIRE_OK(cuseal_stream_is_capturing(stream, &capturing));
  CHECK(capturing == 0);
  REQUIRE_OK(cuseal_trim_memory(backend.device_id));
}

TEST_SUITE_END();

// It takes its memory from the driver, so that the library has no pool when the capture begins.
TEST_CASE("a process's first call may be captured" * doctest::test_suite("gpu-first-call")) {
  const InContext context;
  const OwnStream stream;
  std::int64_t size = 10'000;
  void* pinned = nullptr;
  REQUIRE_CUDA(cuMemAllocHost(&pinned, size * sizeof(int)));
  const std::span numbers(static_cast<int*>(pinned), size);
  cuseal_tensor keys{pinned, {CUSEAL_PINNED, 0}, 1, int32, &size, nullptr, 0};

  const Graph graph(stream, [&] { REQUIRE_OK(cuseal_sort(stream, &keys, nullptr, false, &keys)); });
  std::iota(numbers.rbegin(), numbers.rend(), 0);
  graph.launch();
  REQUIRE_OK(cuseal_stream_synchronize(stream));
  CHECK((std::ranges::is_sorted(numbers) && numbers.back() == size - 1));
  REQUIRE_CUDA(cuMemFreeHost(pinned));
}
