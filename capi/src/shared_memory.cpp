#include <cuseal/shared_memory.h>

#include "engine/shared_memory.hpp"

using namespace cuseal;

struct cuseal_shared_memory : engine::SharedMemory {
  using SharedMemory::SharedMemory;
};

cuseal_status cuseal_shared_memory_create(cuseal_stream stream, const char* name, uint64_t bytes,
                                          cuseal_shared_memory** segment) {
  return guarded(__func__, [&] {
    cuseal_shared_memory*& result = not_null("segment", segment);
    os::Mapping mapping = os::create_segment(&not_null("name", name), bytes);
    try {
      result = new cuseal_shared_memory(Stream(stream), std::move(mapping));
    } catch (...) {
      os::unlink_segment(name);
      throw;
    }
  });
}

cuseal_status cuseal_shared_memory_open(cuseal_stream stream, const char* name, uint64_t bytes,
                                        cuseal_shared_memory** segment) {
  return guarded(__func__, [&] {
    cuseal_shared_memory*& result = not_null("segment", segment);
    result =
        new cuseal_shared_memory(Stream(stream), os::open_segment(&not_null("name", name), bytes));
  });
}

void* cuseal_shared_memory_data(const cuseal_shared_memory* segment) {
  return segment == nullptr ? nullptr : segment->data();
}

uint64_t cuseal_shared_memory_size(const cuseal_shared_memory* segment) {
  return segment == nullptr ? 0 : segment->size();
}

void cuseal_shared_memory_release(cuseal_shared_memory* segment) { delete segment; }

cuseal_status cuseal_shared_memory_unlink(const char* name) {
  return guarded(__func__, [&] { os::unlink_segment(&not_null("name", name)); });
}
