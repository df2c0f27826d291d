// The array primitives on the CPU.
#pragma once

#include "core/array/jobs.hpp"
#include "cpu/stream.hpp"

namespace cuseal::cpu {

void run(const Stream& stream, const array::Sort& job);
void run(const Stream& stream, const array::TopK& job);
void run(const Stream& stream, const array::Scan& job);
void run(const Stream& stream, const array::Reduce& job);
void run(const Stream& stream, const array::Compress& job);
void run(const Stream& stream, const array::Take& job);
void run(const Stream& stream, const array::Unique& job);

}  // namespace cuseal::cpu
