/* What a caller with a framework offers to a PyTorch extension, beyond memory. */
#ifndef CUSEAL_HOST_H
#define CUSEAL_HOST_H

#include <cuseal/entry.h>

/* The caller names each tensor argument by a number other than 0, in its value's `integer`. */

/* Questions, whose answer is 0 where it is not known. About a device, which is -1 or a GPU: */
#define CUSEAL_ASK_HOLDS_ARRAYS 1 /* Whether `allocate` serves it, and results may be views. */
#define CUSEAL_ASK_CURRENT_STREAM 2
/* About an argument: */
#define CUSEAL_ASK_TAKES_VIEWS 3
#define CUSEAL_ASK_REQUIRES_GRAD 4
#define CUSEAL_ASK_STORAGE_OFFSET 5 /* In bytes. */
#define CUSEAL_ASK_STORAGE_BYTES 6
/* About nothing: */
#define CUSEAL_ASK_RECORDS_GRADIENTS 7
#define CUSEAL_ASK_DETERMINISM 8   /* 1 to warn of what is not deterministic, 2 to refuse it. */
#define CUSEAL_ASK_DEFAULT_DTYPE 9 /* 256 times its code, plus its bits. */

/* Its functions are called on the calling thread, and only during the call. */
typedef struct cuseal_host {
  uint32_t size; /* Set this to the struct's sizeof. Members are only added, at the end. */
  int64_t (*ask)(struct cuseal_host* host, int32_t question, int64_t subject);
  /* An array that keeps the argument alive, or NULL. Its tensor says nothing. */
  cuseal_array* (*keep)(struct cuseal_host* host, int64_t argument);
  /* Gives the argument itself the shape and strides of `tensor`, and sets that one's `data`. With
   * NULL strides it is resized, and may move. */
  cuseal_status (*rearrange)(struct cuseal_host* host, int64_t argument, cuseal_tensor* tensor);
  /* Where the first element of an array from `allocate` or `keep` is now, which was `tensor.data`.
   * NULL if it no longer has that many bytes on that device. */
  void* (*locate)(struct cuseal_host* host, const cuseal_array* array, const cuseal_tensor* tensor,
                  int64_t bytes);
  void (*mark_written)(struct cuseal_host* host, int64_t argument);
  /* `kind` names a warning of Python's, or the exception that the call is about to fail with. */
  void (*report)(struct cuseal_host* host, const char* kind, const char* message);
  /* Lets the caller's other threads run, or with 0 no longer. Returns how it was before. */
  int32_t (*allow_threads)(struct cuseal_host* host, int32_t are_allowed);
} cuseal_host;

/* How a result is related to its base. */
#define CUSEAL_RELATION_BASE 1
#define CUSEAL_RELATION_VIEW 2     /* Gradients flow through it. */
#define CUSEAL_RELATION_DETACHED 3 /* It only shares the memory. */
#define CUSEAL_RELATION_ALONE 4    /* Nothing else uses the memory. */

/* What a result of the tag ARRAY points to if its `integer` is 1. It may have any strides. */
typedef struct cuseal_strided_array {
  cuseal_array array;   /* `data` is the base's first element, and `byte_offset` is signed. */
  cuseal_array* base;   /* From `allocate` or `keep`. NULL for memory of the library's own. */
  uint64_t bytes;       /* Of such memory. */
  const void* identity; /* Two results that have the same are one tensor. */
  int32_t relation;
  int32_t requires_grad;
} cuseal_strided_array;

#endif
