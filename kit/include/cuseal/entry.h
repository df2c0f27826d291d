/* How a caller that knows no C types calls any sealed library, and gets memory from it. */
#ifndef CUSEAL_ENTRY_H
#define CUSEAL_ENTRY_H

#include <cuseal/types.h>

/* A contiguous array that owns its memory. Laid out as DLManagedTensorVersioned, so a pointer to
 * one can be cast. Free it with array->release(array). */
typedef struct cuseal_array {
  uint32_t major; /* DLPack's version. */
  uint32_t minor;
  void* owner; /* For `release` alone. */
  void (*release)(struct cuseal_array* array);
  uint64_t flags;
  cuseal_tensor tensor;
} cuseal_array;

/* A list of tensors, as a typed C function takes it. */
typedef struct cuseal_tensor_list {
  const cuseal_tensor* const* items;
  int64_t count;
} cuseal_tensor_list;

/* How an instance of a library's class starts. object->release(object) waits for the work of the
 * calls that took it, and frees it. */
typedef struct cuseal_object {
  void (*release)(struct cuseal_object* object);
  cuseal_device device; /* Of the stream that it was made on. */
} cuseal_object;

/* What a cuseal_value holds, and where. */
#define CUSEAL_VALUE_NONE 0
#define CUSEAL_VALUE_BOOL 1   /* integer. */
#define CUSEAL_VALUE_INT 2    /* integer. An enum is its number. */
#define CUSEAL_VALUE_UINT 3   /* integer, as the bits of a uint64_t. */
#define CUSEAL_VALUE_FLOAT 4  /* real. */
#define CUSEAL_VALUE_STRING 5 /* pointer to `integer` bytes. In a result a NUL follows them. */
#define CUSEAL_VALUE_LIST 6   /* pointer to `integer` values. Also a tuple, or a struct's fields. */
#define CUSEAL_VALUE_TENSOR 7 /* pointer to a cuseal_tensor, in an argument. */
#define CUSEAL_VALUE_ARRAY 8  /* pointer to a cuseal_array, in a result. */
#define CUSEAL_VALUE_OBJECT 9 /* pointer to a cuseal_object. */

/* An argument borrows what it points to. A result owns it. */
typedef struct cuseal_value {
  int32_t tag;
  int64_t integer;
  double real;
  void* pointer;
} cuseal_value;

/* Where a call runs, and where its arrays come from. */
typedef struct cuseal_context {
  uint32_t size; /* Set this to the struct's sizeof. */
  cuseal_stream stream;
  /* Makes an array with the device, dtype and shape of `like`: on the host, or for work on the
   * stream. It is called on the calling thread. The library may later lower the array's shape[0].
   * With NULL, arrays are the library's own memory, which is freed in the order of the stream: that
   * must then outlive them, and the objects that hold them. */
  cuseal_status (*allocate)(void* allocator, const cuseal_tensor* like, cuseal_array** array);
  void* allocator;
  struct cuseal_host* host; /* NULL, or see host.h. A caller may also leave this member out. */
} cuseal_context;

/* Calls a function with a value for each parameter. After a failure `result` is NONE. */
typedef cuseal_status (*cuseal_entry)(const cuseal_context* context, const cuseal_value* arguments,
                                      int32_t count, cuseal_value* result);

/* What <prefix>kit__runtime() returns. C++ reserves names with two underscores, so no function of
 * the library's own has that one. Members are only added, at the end. */
typedef struct cuseal_runtime {
  uint32_t size;
  /* The entry of a function, by its C symbol. NULL if there is none. */
  cuseal_entry (*find)(const char* symbol);
  /* Frees all that a result holds. To keep an array or an object, set its `pointer` to NULL. */
  void (*release_result)(cuseal_value* result);
  /* Later work on `stream` waits for the work so far on `other`. */
  cuseal_status (*stream_wait_stream)(cuseal_stream stream, cuseal_stream other);

  /* The rest are as libcuseal's functions of these names, in library.h, memory.h and streams.h. In
   * any other library:
   * - retiring memory waits for the context;
   * - a CPU stream is the default one, and cancelling stops no stream;
   * - the best stream is of the current context's GPU, or else of the first;
   * - releasing a stream does not check that the library made it. */
  const char* (*last_error)(void);
  const char* (*last_error_cause)(void);
  cuseal_status (*buffer_allocate)(cuseal_stream stream, uint64_t bytes, void** data);
  cuseal_status (*buffer_release)(cuseal_stream stream, void* data);
  cuseal_status (*buffer_retire)(cuseal_stream stream, void* data, uint64_t bytes);
  cuseal_status (*pinned_allocate)(cuseal_stream stream, uint64_t bytes, void** data);
  cuseal_status (*pinned_retire)(cuseal_stream stream, void* data, uint64_t bytes);
  cuseal_status (*copy)(cuseal_stream stream, const cuseal_tensor* source,
                        cuseal_tensor* destination);
  cuseal_status (*trim_memory)(int32_t device_id);
  cuseal_stream (*stream_best)(void);
  cuseal_status (*stream_create_cpu)(int32_t threads, cuseal_stream* stream);
  cuseal_status (*stream_create_cuda)(int32_t device_id, cuseal_stream* stream);
  cuseal_status (*stream_from_handle)(void* handle, cuseal_stream* stream);
  cuseal_status (*stream_release)(cuseal_stream stream);
  cuseal_status (*stream_synchronize)(cuseal_stream stream);
  cuseal_status (*stream_synchronize_all)(cuseal_stream stream);
  cuseal_status (*stream_is_capturing)(cuseal_stream stream, int32_t* capturing);
  cuseal_status (*stream_cancel)(cuseal_stream stream);
} cuseal_runtime;

#endif
