// As much of the C interface of XLA's FFI, version 0.1, as one handler needs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cuseal::caller::xla {

struct Extension {
  static constexpr int metadata = 1;

  std::size_t size;
  int type;
  Extension* next;
};

// Every other struct starts so.
struct Head {
  std::size_t size;
  Extension* extension;
};

struct Version {
  Head head;
  int major;
  int minor;
};

struct Metadata {
  std::size_t size;
  Version version;
  std::uint32_t traits;
};

struct MetadataRequest {
  Extension extension;
  Metadata* answer;
};

struct Error;

struct ErrorRequest {
  static constexpr int invalid_argument = 3, resource_exhausted = 8, internal = 13;

  Head head;
  const char* message;
  int code;
};

struct StreamRequest {
  Head head;
  void* context;
  void* stream;
};

struct Api {
  Head head;
  Version version;
  const void* internal;
  Error* (*create_error)(ErrorRequest* request);
  void* get_error_message;
  void* destroy_error;
  void* register_handler;
  Error* (*get_stream)(StreamRequest* request);
};

struct Buffer {
  Head head;
  int dtype;
  void* data;
  std::int64_t rank;
  std::int64_t* shape;
};

struct Buffers {
  Head head;
  std::int64_t count;
  int* types;
  Buffer** items;
};

struct String {
  const char* start;
  std::size_t size;
};

struct Array {
  int dtype;
  std::size_t size;
  void* data;
};

// In the order of their names.
struct Attributes {
  static constexpr int array = 1, string = 4;

  Head head;
  std::int64_t count;
  int* types;
  String** names;
  void** values;
};

struct CallFrame {
  Head head;
  const Api* api;
  void* context;
  int stage;
  Buffers operands;
  Buffers results;
  Attributes attributes;
};

}  // namespace cuseal::caller::xla
