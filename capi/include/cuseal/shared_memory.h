/* Named shared memory: POSIX shm_open underneath, as in Python's multiprocessing.shared_memory.
 *
 * A client with no GPU passes a CPU stream. A process that passes a CUDA stream gets the segment
 * pinned, so that it is CUSEAL_PINNED memory, which the GPU reads with no copy between.
 * A name is a file name of 1 to 255 bytes, which may follow one slash. */
#ifndef CUSEAL_SHARED_MEMORY_H
#define CUSEAL_SHARED_MEMORY_H

#include <cuseal/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cuseal_shared_memory cuseal_shared_memory;

/* Makes a segment of zeros that only this user can open, and reserves its space.
 * CUSEAL_ALREADY_EXISTS if the name is in use, and CUSEAL_OUT_OF_MEMORY if /dev/shm is full.
 * Release it with cuseal_shared_memory_release. */
cuseal_status cuseal_shared_memory_create(cuseal_stream stream, const char* name, uint64_t bytes,
                                          cuseal_shared_memory** segment);

/* CUSEAL_NOT_FOUND if there is none, and CUSEAL_WRONG_SIZE unless `bytes` is its size or 0.
 * Release it with cuseal_shared_memory_release. */
cuseal_status cuseal_shared_memory_open(cuseal_stream stream, const char* name, uint64_t bytes,
                                        cuseal_shared_memory** segment);

/* NULL and 0 for a NULL segment. */
void* cuseal_shared_memory_data(const cuseal_shared_memory* segment);
uint64_t cuseal_shared_memory_size(const cuseal_shared_memory* segment);

/* Unmaps it from this process. Synchronise the work that uses it first. Accepts NULL. */
void cuseal_shared_memory_release(cuseal_shared_memory* segment);

/* Frees the name. The memory goes once every process has released it. */
cuseal_status cuseal_shared_memory_unlink(const char* name);

#ifdef __cplusplus
}
#endif

#endif
