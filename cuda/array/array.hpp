// The array primitives on a GPU. They only enqueue, and the stream's context must be current.
#pragma once

#include "core/array/jobs.hpp"

#include <cuseal/kit/stream.hpp>

namespace cuseal::cuda {

void run(Stream stream, const array::Sort& job);
void run(Stream stream, const array::TopK& job);
void run(Stream stream, const array::Scan& job);
void run(Stream stream, const array::Reduce& job);
void run(Stream stream, const array::Compress& job);
void run(Stream stream, const array::Take& job);
void run(Stream stream, const array::Unique& job);

}  // namespace cuseal::cuda
