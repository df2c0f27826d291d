/* The forms of the modules' functions that take any layout, and return their result.
 *
 * cuseal_array_NAME does what cuseal_NAME does, with these differences:
 *
 * - Tensors may have any strides. One that the kernel cannot take as it lies is copied.
 * - With `out` NULL the result is a new array, which the caller releases. It is on the host if the
 *   first tensor is, and else on the stream's device, where it is freed in the stream's order.
 * - Otherwise `value` is NULL. `out` has the result's shape and dtype, and may overlap any input.
 * - An axis below zero counts from the end.
 *
 * Called through a cuseal_entry, they make the result with the context's allocator. */
#ifndef CUSEAL_RESULTS_H
#define CUSEAL_RESULTS_H

#include <cuseal/entry.h>
#include <cuseal/fft.h>
#include <cuseal/interleave.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cuseal_int64_list {
  const int64_t* items;
  int64_t count;
} cuseal_int64_list;

typedef struct cuseal_result {
  cuseal_status status;
  cuseal_array* value; /* NULL after a failure. */
} cuseal_result;

typedef struct cuseal_pair {
  cuseal_array* first;
  cuseal_array* second;
} cuseal_pair;

typedef struct cuseal_pair_result {
  cuseal_status status;
  cuseal_pair value;
} cuseal_pair_result;

/* Those that were not asked for are NULL. All but the first are int64. */
typedef struct cuseal_unique_arrays {
  cuseal_array* values;
  cuseal_array* indices; /* Where each first occurs in the flattened input. */
  cuseal_array* inverse; /* Which of them each element is, in the input's shape. */
  cuseal_array* counts;
} cuseal_unique_arrays;

typedef struct cuseal_unique_result {
  cuseal_status status;
  cuseal_unique_arrays value;
} cuseal_unique_result;

/* In this module `offsets` may hold any integers, and with `axis` NULL the tensor is flattened. */
cuseal_result cuseal_array_sort(cuseal_stream stream, const cuseal_tensor* a,
                                const cuseal_tensor* offsets, const int64_t* axis, bool descending,
                                cuseal_tensor* out);

/* The result is int64. */
cuseal_result cuseal_array_argsort(cuseal_stream stream, const cuseal_tensor* a,
                                   const cuseal_tensor* offsets, const int64_t* axis,
                                   bool descending, cuseal_tensor* out);

/* The sorted keys, and the values. Each is on the host if its input is. */
cuseal_pair_result cuseal_array_sort_pairs(cuseal_stream stream, const cuseal_tensor* keys,
                                           const cuseal_tensor* values,
                                           const cuseal_tensor* offsets, const int64_t* axis,
                                           bool descending);

/* The values, and their int64 indices. Both have `k` along the axis. */
cuseal_pair_result cuseal_array_topk(cuseal_stream stream, const cuseal_tensor* x,
                                     const int64_t* axis, int64_t k, bool largest);

/* A sum of integers or booleans has 64 bits, unless `out` has their own dtype.
 *
 * dtype: NumPy's name for that of the result, such as "int32", or NULL. As in NumPy, the elements
 *        are converted to it. */
cuseal_result cuseal_array_scan(cuseal_stream stream, const cuseal_tensor* a,
                                const cuseal_tensor* offsets, const int64_t* axis,
                                int32_t operation, bool exclusive, const char* dtype,
                                cuseal_tensor* out);

/* initial:  one more element for each result, or NULL. It has no dimensions, and any dtype.
 * axis:     those to reduce, or NULL for all. An index counts through them in this order.
 * keepdims: they stay in the result, with an extent of 1.
 * dtype:    as for a scan. */
cuseal_result cuseal_array_reduce(cuseal_stream stream, const cuseal_tensor* a,
                                  const cuseal_tensor* initial, const cuseal_int64_list* axis,
                                  int32_t operation, bool keepdims, const char* dtype,
                                  cuseal_tensor* out);

/* It blocks, to learn the result's length.
 *
 * condition: any numbers, along the axis. With none it may also have the shape of `a`. */
cuseal_result cuseal_array_compress(cuseal_stream stream, const cuseal_tensor* a,
                                    const cuseal_tensor* condition, const int64_t* axis);

/* It blocks, to learn how many the values are. */
cuseal_unique_result cuseal_array_unique(cuseal_stream stream, const cuseal_tensor* ar,
                                         bool return_index, bool return_inverse,
                                         bool return_counts);

/* The flags of a transform. With none it is numpy.fft.fft's. */
#define CUSEAL_FFT_INVERSE 1
#define CUSEAL_FFT_REAL 2       /* The signal is real, so half of the spectrum stands for all. */
#define CUSEAL_FFT_NORM_ORTHO 4 /* Both directions divide by the root of the length. */
#define CUSEAL_FFT_NORM_FORWARD \
  8 /* The forward one divides by the length, and the inverse does not. */

/* As numpy.fft's functions of one axis. Integers are transformed in double precision, and 16-bit
 * floats in single. It takes a plan from a cache, or makes one and then blocks.
 *
 * n: the signal's length, or NULL for the one that `a` suggests. */
cuseal_result cuseal_array_fft(cuseal_stream stream, const cuseal_tensor* a, const int64_t* n,
                               int64_t axis, int32_t flags, cuseal_tensor* out);

/* The same for any axes. A real signal's spectrum is halved along the last of them.
 *
 * s:    a length for each, or NULL. -1 is the extent in `a`, and INT64_MIN is as `n` of NULL.
 * axes: NULL for as many as `s` has at the end, or for all. */
cuseal_result cuseal_array_fftn(cuseal_stream stream, const cuseal_tensor* a,
                                const cuseal_int64_list* s, const cuseal_int64_list* axes,
                                int32_t flags, cuseal_tensor* out);

/* The same for the last axes, by a plan of the caller's, which gives the lengths, the precision and
 * whether the signal is real. */
cuseal_result cuseal_array_fft_planned(cuseal_stream stream, const cuseal_tensor* a,
                                       const cuseal_fft_plan* plan, int32_t flags,
                                       cuseal_tensor* out);

/* Which results of a convolution are kept, along each axis. */
#define CUSEAL_CONVOLVE_FULL 0     /* All. */
#define CUSEAL_CONVOLVE_SAME 1     /* The middle ones, as many as the first array has. */
#define CUSEAL_CONVOLVE_VALID 2    /* Those that need no padding. */
#define CUSEAL_CONVOLVE_CIRCULAR 3 /* One period, which is the first array. */

/* As scipy.signal.fftconvolve, with plans from the cache.
 *
 * in2:  of as many dimensions as `in1`, or of one to filter each of its rows.
 * axes: NULL for all of `in2`'s. Along the others, the two arrays broadcast. */
cuseal_result cuseal_array_convolve(cuseal_stream stream, const cuseal_tensor* in1,
                                    const cuseal_tensor* in2, int32_t mode,
                                    const cuseal_int64_list* axes, cuseal_tensor* out);

/* The spectrum with which cuseal_array_filter_apply filters rows of `length`. It has the length
 * that is quickest on the stream's device, and serves any. */
cuseal_result cuseal_array_filter_spectrum(cuseal_stream stream, const cuseal_tensor* taps,
                                           int64_t length, int32_t mode);

/* Convolves each row, in the precision of `filter`.
 *
 * length, mode: as `filter` was made with.
 * taps:         how many it was made of.
 * real_taps:    if so, real rows give a real result. */
cuseal_result cuseal_array_filter_apply(cuseal_stream stream, const cuseal_tensor* a,
                                        const cuseal_tensor* filter, int64_t length, int64_t taps,
                                        int32_t mode, bool real_taps, cuseal_tensor* out);

/* Empties that cache, which holds at most 64 plans and 2^24 points, but always the latest
 * plan. Queued work and captured graphs keep what they need. */
void cuseal_fft_clear_plans(void);

/* The panel has `width` by `height` pixels, here and in the next two. */
cuseal_result cuseal_array_interleave_stacked(cuseal_stream stream, const cuseal_tensor* views,
                                              const cuseal_interleave_pattern* pattern,
                                              int32_t width, int32_t height, int32_t flags,
                                              double aspect, cuseal_tensor* out);

/* The views may differ in their strides. */
cuseal_result cuseal_array_interleave_list(cuseal_stream stream, cuseal_tensor_list views,
                                           const cuseal_interleave_pattern* pattern, int32_t width,
                                           int32_t height, int32_t flags, double aspect,
                                           cuseal_tensor* out);

/* The quilt has `columns` by `rows` tiles. */
cuseal_result cuseal_array_interleave_quilt(cuseal_stream stream, const cuseal_tensor* quilt,
                                            const cuseal_interleave_pattern* pattern,
                                            int32_t columns, int32_t rows, int32_t width,
                                            int32_t height, int32_t flags, double aspect,
                                            cuseal_tensor* out);

/* The result has the panel's shape. */
cuseal_result cuseal_array_interleave_eye(cuseal_stream stream, const cuseal_tensor* panel,
                                          const cuseal_interleave_pattern* pattern, int32_t view,
                                          cuseal_tensor* out);

/* The result is uint64, of shape (count,). */
cuseal_result cuseal_array_plot_hits(cuseal_stream stream, const cuseal_tensor* scoops,
                                     const cuseal_tensor* gensig, cuseal_tensor* out);

/* The result is (4096, count, 64). */
cuseal_result cuseal_array_plot_swap_halves(cuseal_stream stream, const cuseal_tensor* plot,
                                            cuseal_tensor* out);

/* The result has the first two axes swapped. */
cuseal_result cuseal_array_plot_transpose(cuseal_stream stream, const cuseal_tensor* scoops,
                                          cuseal_tensor* out);

/* The result is (4096, count / 2, 64). */
cuseal_result cuseal_array_plot_compress(cuseal_stream stream, const cuseal_tensor* plot,
                                         cuseal_tensor* out);

/* The result is (count, 64), for a plot that had `count` nonces. */
cuseal_result cuseal_array_plot_recover(cuseal_stream stream, const cuseal_tensor* compressed,
                                        uint64_t account, uint64_t start, int32_t scoop,
                                        cuseal_tensor* out);

#ifdef __cplusplus
}
#endif

#endif
