/* All of libcuseal. Link with -lcuseal and nothing else.
 *
 * Every function is thread-safe, and leaves the caller's current CUDA context as it was.
 * A failure is a status and a message: the library never prints, aborts or exits. */
#ifndef CUSEAL_CUSEAL_H
#define CUSEAL_CUSEAL_H

#include <cuseal/array.h>
#include <cuseal/devices.h>
#include <cuseal/entry.h>
#include <cuseal/fft.h>
#include <cuseal/host.h>
#include <cuseal/interleave.h>
#include <cuseal/library.h>
#include <cuseal/memory.h>
#include <cuseal/plot.h>
#include <cuseal/plot_file.h>
#include <cuseal/results.h>
#include <cuseal/shared_memory.h>
#include <cuseal/streams.h>
#include <cuseal/types.h>

#endif
