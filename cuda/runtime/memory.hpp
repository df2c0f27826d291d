// Device memory and copies. A function that takes a Stream needs its context to be current.
#pragma once

#include <cuseal/kit/stream.hpp>

#include <cstddef>

namespace cuseal::cuda {

void* allocate(Stream stream, std::size_t bytes, const char* purpose);
void release(Stream stream, void* memory);
void trim_pool(int device_id);

// How much a call may take for staging, leaving some for others.
std::size_t staging_budget(Stream stream);

void zero(Stream stream, void* memory, std::size_t bytes);
void copy(Stream stream, const void* source, void* destination, std::size_t bytes);
// From compact rows on the device to rows on the host that are `pitch` bytes apart.
void download_rows(Stream stream, const void* source, std::size_t rows, std::size_t row_bytes,
                   void* destination, std::size_t pitch);

}  // namespace cuseal::cuda
