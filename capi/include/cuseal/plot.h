/* The module `plot`: Shabal-256, and the nonces of Signum's proof-of-capacity plots.
 *
 * Tensors are contiguous, and on the host or on the stream's device. A CUDA stream takes host
 * memory through the GPU in batches that fit, and blocks if that memory is pageable. */
#ifndef CUSEAL_PLOT_H
#define CUSEAL_PLOT_H

#include <cuseal/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUSEAL_SHABAL256_BYTES 32
#define CUSEAL_PLOT_SCOOPS 4096
#define CUSEAL_PLOT_SCOOP_BYTES 64

/* Hashes one message, or a batch of messages of one length.
 *
 * messages: in, uint8, (..., length).
 * digests:  out, uint8, (..., 32), with the same leading extents. Must not overlap `messages`. */
cuseal_status cuseal_shabal256(cuseal_stream stream, const cuseal_tensor* messages,
                               cuseal_tensor* digests);

/* Generates nonces `start` to `start + count - 1` of an account, as the bytes of an optimized PoC2
 * plot file. The last nonce may be 2^64 - 1, and no later.
 *
 * out: out, uint8, (4096, count, 64). On a GPU it must start at a multiple of 16 bytes, and the
 *      call then needs no other memory. */
cuseal_status cuseal_plot_nonces(cuseal_stream stream, uint64_t account, uint64_t start,
                                 cuseal_tensor* out);

#ifdef __cplusplus
}
#endif

#endif
