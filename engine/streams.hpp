// Streams on either back end.
#pragma once

#include "core/cancellation.hpp"

#include <cuseal/kit/stream.hpp>

namespace cuseal::engine {

cuseal_stream create_cpu_stream(int thread_limit);
cuseal_stream create_cuda_stream(int device_id);
void release(Stream stream);

void synchronize(Stream stream);
void synchronize_all(Stream stream);
// The same, before memory that any stream of the device may use is freed.
void let_work_end(cuseal_device device) noexcept;

void cancel(Stream stream);
// Never requested for a stream that someone else made.
const Cancellation& cancellation_of(Stream stream);

}  // namespace cuseal::engine
