/* A plugin host: it opens libcuseal at run time, and links nothing but libdl.
 * Usage: plugin_host path/to/libcuseal.so */
#define _POSIX_C_SOURCE 200809L

#include <cuseal/cuseal.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* How Scavenger's published plot 10282355196851764065_0_8 begins. */
static const uint64_t account = 10282355196851764065U;
static const uint8_t published[] = {0xb0, 0x9b, 0x77, 0x4f, 0x80, 0x0e, 0x9f, 0x65,
                                    0xc5, 0x01, 0xdf, 0x2a, 0x6e, 0x64, 0x55, 0x4b};
static const int64_t nonce_bytes = (int64_t)CUSEAL_PLOT_SCOOPS * CUSEAL_PLOT_SCOOP_BYTES;

static void* library;

static void fail(const char* message) {
  fprintf(stderr, "%s\n", message);
  exit(EXIT_FAILURE);
}

static void* find(const char* name) {
  void* function = dlsym(library, name);
  if (function == NULL) fail(dlerror());
  return function;
}

/* The header gives each function's type, and dlsym its address. */
#define API(name) (__extension__(__typeof__(name)*) find(#name))

static void check(cuseal_status status) {
  if (status != CUSEAL_OK) fail(API(cuseal_last_error)());
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Enough nonces to fill the GPU, if half of its free memory holds them. */
static int64_t batch_for(int32_t device_id, cuseal_device_info* gpu) {
  uint64_t free_bytes = 0;
  check(API(cuseal_get_device_info)(device_id, gpu));
  check(API(cuseal_device_free_memory)(device_id, &free_bytes));
  const int64_t filling = (int64_t)gpu->multiprocessors * 512;
  const int64_t fitting = (int64_t)free_bytes / 2 / nonce_bytes;
  return filling < fitting ? filling : fitting;
}

static int generate(void) {
  const cuseal_stream stream = API(cuseal_stream_best)();
  cuseal_device_info device = {.size = sizeof device, .name = "CPU (no usable GPU)"};
  const int64_t count =
      stream.device_type == CUSEAL_CPU ? 64 : batch_for(stream.device_id, &device);
  cuseal_tensor plot = {.device = {stream.device_type, stream.device_id},
                        .ndim = 3,
                        .dtype = {CUSEAL_UINT, 8, 1},
                        .shape = (int64_t[]){CUSEAL_PLOT_SCOOPS, count, CUSEAL_PLOT_SCOOP_BYTES}};
  check(API(cuseal_buffer_allocate)(stream, count * nonce_bytes, &plot.data));

  const double started = now();
  check(API(cuseal_plot_nonces)(stream, account, 0, &plot));
  check(API(cuseal_stream_synchronize)(stream));
  const double rate = (double)count / (now() - started);

  uint8_t first[sizeof published];
  cuseal_tensor head = plot;
  head.ndim = 1;
  head.shape = (int64_t[]){sizeof first};
  cuseal_tensor on_host = head;
  on_host.data = first;
  on_host.device = (cuseal_device){CUSEAL_CPU, 0};
  check(API(cuseal_copy)(stream, &head, &on_host));
  check(API(cuseal_buffer_release)(stream, plot.data));

  const int equal = memcmp(first, published, sizeof first) == 0;
  printf("Plugin host on %s: %lld nonces at %.0f nonces/s; %s the published plot\n", device.name,
         (long long)count, rate, equal ? "equals" : "DIFFERS FROM");
  return equal;
}

int main(int argc, char** argv) {
  if (argc != 2) fail("Usage: plugin_host path/to/libcuseal.so");
  library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) fail(dlerror());

  int32_t major = 0;
  int32_t minor = 0;
  API(cuseal_abi_version)(&major, &minor);
  if (major != CUSEAL_ABI_MAJOR || minor < CUSEAL_ABI_MINOR) {
    fprintf(stderr, "This host needs ABI %d.%d, and %s has %d.%d\n", CUSEAL_ABI_MAJOR,
            CUSEAL_ABI_MINOR, argv[1], major, minor);
    return EXIT_FAILURE;
  }

  const int equal = generate();
  if (dlclose(library) != 0) fail(dlerror());
  return equal ? EXIT_SUCCESS : EXIT_FAILURE;
}
