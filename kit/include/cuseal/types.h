/* The three concepts that every sealed library shares: statuses, streams and tensors. */
#ifndef CUSEAL_TYPES_H
#define CUSEAL_TYPES_H

#include <stdint.h>

/* A minor only adds. The major is the number in the SONAME. */
#define CUSEAL_ABI_MAJOR 1
#define CUSEAL_ABI_MINOR 1

/* What a call returns. Treat a value that you do not know as a failure. */
typedef int32_t cuseal_status;

#define CUSEAL_OK 0
#define CUSEAL_INVALID_ARGUMENT 1 /* The message names the argument. Nothing was written. */
#define CUSEAL_UNSUPPORTED 2      /* Valid, but beyond this build or this device. */
#define CUSEAL_NO_DEVICE 3        /* No usable GPU. The message gives the cause and the fix. */
#define CUSEAL_OUT_OF_MEMORY 4    /* Host or device memory. A smaller call can still succeed. */
#define CUSEAL_IO_ERROR 5         /* The operating system refused. */
#define CUSEAL_CANCELLED 6        /* The stream was cancelled. Outputs are incomplete. */
#define CUSEAL_CUDA_ERROR 7       /* Any other error from CUDA. */
#define CUSEAL_DEVICE_LOST 8      /* A kernel fault ruined the context: restart the process. */
#define CUSEAL_INTERNAL_ERROR 9   /* A bug in the library. */
#define CUSEAL_ALREADY_EXISTS 10  /* The name is in use. */
#define CUSEAL_NOT_FOUND 11       /* Nothing has that name. */
#define CUSEAL_WRONG_SIZE 12      /* What has that name is not of the size that was expected. */

/* Device types, with DLPack's numbers. The last two describe memory, never a stream. */
#define CUSEAL_CPU 1
#define CUSEAL_CUDA 2
#define CUSEAL_PINNED 3
#define CUSEAL_MANAGED 13

/* Where and in which order work runs. Passed by value; owns nothing.
 * Calls on the CPU finish before they return. Calls on CUDA only enqueue, unless they say so. */
typedef struct cuseal_stream {
  int32_t device_type; /* CUSEAL_CPU or CUSEAL_CUDA. */
  int32_t device_id;   /* The CUDA ordinal; 0 on the CPU. */
  void* handle;        /* NULL for the default; any CUstream; or a CPU stream of libcuseal's. */
} cuseal_stream;

/* Where memory lives. Laid out as DLDevice. */
typedef struct cuseal_device {
  int32_t device_type;
  int32_t device_id; /* The CUDA ordinal for CUSEAL_CUDA, else 0. */
} cuseal_device;

/* Type codes, with DLPack's numbers. */
#define CUSEAL_INT 0
#define CUSEAL_UINT 1
#define CUSEAL_FLOAT 2
#define CUSEAL_BFLOAT 4
#define CUSEAL_COMPLEX 5
#define CUSEAL_BOOL 6
#define CUSEAL_FLOAT8_E4M3FN 10 /* Which frameworks call float8_e4m3fn. */
#define CUSEAL_FLOAT8_E5M2 12

/* An element type, in native byte order. Laid out as DLDataType. */
typedef struct cuseal_dtype {
  uint8_t code;
  uint8_t bits;   /* Of a whole element: 64 for complex64, 8 for bool. */
  uint16_t lanes; /* Always 1. */
} cuseal_dtype;

#define CUSEAL_MAX_RANK 8

/* A borrowed view of an array. Laid out as DLTensor, so a pointer to one can be cast. */
typedef struct cuseal_tensor {
  void* data; /* May be NULL when there are no elements. */
  cuseal_device device;
  int32_t ndim; /* At most CUSEAL_MAX_RANK. */
  cuseal_dtype dtype;
  int64_t* shape;       /* ndim extents, in host memory. */
  int64_t* strides;     /* In elements. NULL means compact and row-major. */
  uint64_t byte_offset; /* From data to the first element. */
} cuseal_tensor;

#endif
