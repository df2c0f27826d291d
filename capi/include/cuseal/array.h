/* The module `array`: sort, top k, scan, reduce, compress and unique. results.h has them for any
 * axis and layout.
 *
 * Numbers are booleans, integers of 8 to 64 bits, float16, bfloat16, float32 or float64. They are
 * ordered as in NumPy: both zeros are equal, and NaNs are equal and come after every other number.
 * Tensors are contiguous, and on the host or on the stream's device. A CUDA stream takes host
 * memory through the GPU whole, and blocks if that memory is pageable. An output overlaps nothing,
 * unless its function says so.
 *
 * Sorts and scans work on each row along the last axis. With `offsets` (int64, rising, from 0 to
 * the size), a tensor of one dimension is cut at each offset, and they work on each piece. Offsets
 * in pageable memory, or for the CPU, are checked. Others, if wrong, give a wrong result and do no
 * other harm. */
#ifndef CUSEAL_ARRAY_H
#define CUSEAL_ARRAY_H

#include <cuseal/types.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sorts are stable: equal keys keep their order, descending too. `offsets` may be NULL.
 *
 * out: as `input`, which it may be. Scratch is the size of the input. */
cuseal_status cuseal_sort(cuseal_stream stream, const cuseal_tensor* input,
                          const cuseal_tensor* offsets, bool descending, cuseal_tensor* out);

/* values:        the shape of `keys`, and any dtype of 1, 2, 4 or 8 bytes.
 * sorted_keys:   as `keys`, which it may be. May be NULL.
 * sorted_values: as `values`, which it may be. */
cuseal_status cuseal_sort_pairs(cuseal_stream stream, const cuseal_tensor* keys,
                                const cuseal_tensor* values, const cuseal_tensor* offsets,
                                bool descending, cuseal_tensor* sorted_keys,
                                cuseal_tensor* sorted_values);

/* out: int64, the shape of `input`. The indices count from the start of the last axis, with
 *      `offsets` too. */
cuseal_status cuseal_argsort(cuseal_stream stream, const cuseal_tensor* input,
                             const cuseal_tensor* offsets, bool descending, cuseal_tensor* out);

/* The first k of each row as a sort gives them, which descends for the `largest`.
 *
 * values:  as `input`, but with k along the last axis.
 * indices: int64, the shape of `values`. */
cuseal_status cuseal_topk(cuseal_stream stream, const cuseal_tensor* input, bool largest,
                          cuseal_tensor* values, cuseal_tensor* indices);

/* The operations of a scan or a reduction. A NaN wins a minimum as well as a maximum. Sums of
 * integers wrap, and those of 16-bit floats are added up in at least 32 bits. The last two, which
 * give the first such index, are for reductions alone.
 *
 * A sum of floats repeats bit for bit for one shape on one kind of GPU, and on any CPU with any
 * number of threads. For a reduction on a GPU the input must also start alike within 16 bytes. */
#define CUSEAL_SUM 0
#define CUSEAL_MIN 1
#define CUSEAL_MAX 2
#define CUSEAL_ARGMIN 3
#define CUSEAL_ARGMAX 4

/* An exclusive scan leaves each element out of its own result, and starts with zero, or with the
 * highest or the lowest number.
 *
 * out: as `input`, which it may be. For a sum it may be a wider integer, or a float of twice the
 *      bits. For one of booleans it must be an integer. */
cuseal_status cuseal_scan(cuseal_stream stream, const cuseal_tensor* input,
                          const cuseal_tensor* offsets, int32_t operation, bool exclusive,
                          cuseal_tensor* out);

/* Reduces the axes of `input` that `out` lacks, taken as one. Only a sum can be of no elements.
 *
 * out: the leading axes of `input`, or none of them. Its dtype is as for a scan, or int64 for an
 *      index. */
cuseal_status cuseal_reduce(cuseal_stream stream, const cuseal_tensor* input, int32_t operation,
                            cuseal_tensor* out);

/* Packs the elements whose mask is set, in order. Shapes do not matter here, only sizes.
 *
 * input: any dtype of 1, 2, 4 or 8 bytes. Elements past the end of the mask are left out.
 * mask:  bool or uint8.
 * out:   the dtype of `input`, with as many elements as `mask`. Those past `count` are unspecified.
 * count: int64, one element. */
cuseal_status cuseal_compress(cuseal_stream stream, const cuseal_tensor* input,
                              const cuseal_tensor* mask, cuseal_tensor* out, cuseal_tensor* count);

/* The distinct numbers of `input` in rising order, and how often each occurs.
 *
 * values: the dtype and the size of `input`, which it may be. Those past `count` are unspecified.
 * counts: int64, of the same size. May be NULL.
 * count:  int64, one element. */
cuseal_status cuseal_unique(cuseal_stream stream, const cuseal_tensor* input, cuseal_tensor* values,
                            cuseal_tensor* counts, cuseal_tensor* count);

#ifdef __cplusplus
}
#endif

#endif
