// Device memory and copies. A function that takes a Stream needs its context to be current.
#pragma once

#include <cuseal/kit/stream.hpp>

#include <cstddef>

namespace cuseal::cuda {

void* allocate(Stream stream, std::size_t bytes, const char* purpose);
void release(Stream stream, void* memory);
void discard(Stream stream, void* memory) noexcept;
void trim_pool(int device_id);

// These need some context to be current.
void* allocate_pinned(std::size_t bytes);
void release_pinned(void* memory);
void discard_pinned(void* memory) noexcept;
void pin(void* memory, std::size_t bytes);
void unpin(void* memory);
bool is_pinned(const void* memory, std::size_t bytes);

// How much a call may take for staging, leaving some for others.
std::size_t staging_budget(Stream stream);

void zero(Stream stream, void* memory, std::size_t bytes);
void copy(Stream stream, const void* source, void* destination, std::size_t bytes);

}  // namespace cuseal::cuda
