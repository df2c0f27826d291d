/* The module `plot`: Shabal-256, and the nonces of Signum's proof-of-capacity plots.
 *
 * Tensors are contiguous, and on the host or on the stream's device. A CUDA stream takes host
 * memory through the GPU, and blocks if that memory is pageable. Hashes and nonces go in batches
 * that fit, and all else whole. Scoops and signatures on a GPU start at a multiple of 16 bytes.
 * An output overlaps no input, unless a function says so. */
#ifndef CUSEAL_PLOT_H
#define CUSEAL_PLOT_H

#include <cuseal/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUSEAL_SHABAL256_BYTES 32
#define CUSEAL_PLOT_SCOOPS 4096
#define CUSEAL_PLOT_SCOOP_BYTES 64
#define CUSEAL_PLOT_GROUP_NONCES 8192 /* What is compressed together. */

/* Hashes one message, or a batch of messages of one length.
 *
 * messages: in, uint8, (..., length).
 * digests:  out, uint8, (..., 32), with the same leading extents. Must not overlap `messages`. */
cuseal_status cuseal_shabal256(cuseal_stream stream, const cuseal_tensor* messages,
                               cuseal_tensor* digests);

/* Generates nonces `start` to `start + count - 1` of an account, as the bytes of an optimized PoC2
 * plot file. The last nonce may be 2^64 - 1, and no later.
 *
 * out: out, uint8, (4096, count, 64). If it is on a GPU, the call needs no other memory. */
cuseal_status cuseal_plot_nonces(cuseal_stream stream, uint64_t account, uint64_t start,
                                 cuseal_tensor* out);

/* Which scoop the block at this height is mined with. `gensig` is its 32 bytes of signature. */
cuseal_status cuseal_plot_scoop_number(const uint8_t* gensig, uint64_t height, int32_t* scoop);

/* The hit of each scoop. The lowest wins, and its deadline is the hit over the base target.
 *
 * gensig: in, uint8, (32,).
 * scoops: in, uint8, (count, 64).
 * hits:   out, uint64, (count,). */
cuseal_status cuseal_plot_hits(cuseal_stream stream, const cuseal_tensor* gensig,
                               const cuseal_tensor* scoops, cuseal_tensor* hits);

/* Converts PoC1 to PoC2, or back: scoops s and 4095 - s trade their second halves.
 *
 * plot: in, uint8, (4096, count, 64).
 * out:  out, of the same shape. It may be `plot`. */
cuseal_status cuseal_plot_swap_halves(cuseal_stream stream, const cuseal_tensor* plot,
                                      cuseal_tensor* out);

/* Reorders whole nonces, (count, 4096, 64), to scoop order, (4096, count, 64), or back. */
cuseal_status cuseal_plot_transpose(cuseal_stream stream, const cuseal_tensor* scoops,
                                    cuseal_tensor* out);

/* Halves a plot. Signum's miners cannot read the result, so never give it a plot's name.
 * In each group of 8192 nonces, cell (y, x) is scoop y of nonce x XOR scoop x of nonce 4096 + y.
 *
 * plot: in, uint8, (4096, 8192 * groups, 64).
 * out:  out, uint8, (4096, 4096 * groups, 64). */
cuseal_status cuseal_plot_compress(cuseal_stream stream, const cuseal_tensor* plot,
                                   cuseal_tensor* out);

/* Recovers one scoop of every nonce of a compressed plot, whose first nonce is `start`.
 * It blocks, while the CPU regenerates two nonces of each group.
 *
 * out: out, uint8, (8192 * groups, 64). */
cuseal_status cuseal_plot_recover(cuseal_stream stream, uint64_t account, uint64_t start,
                                  const cuseal_tensor* compressed, int32_t scoop,
                                  cuseal_tensor* out);

#ifdef __cplusplus
}
#endif

#endif
