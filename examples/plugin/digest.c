/* A plugin that hashes on the best device, with a libcuseal of its own. */
#include "plugin.h"

#include <cuseal/cuseal.h>

#include <stdio.h>
#include <string.h>

int plugin_run(const char* text, char* answer, size_t answer_size) {
  uint8_t digest[CUSEAL_SHABAL256_BYTES];
  int64_t lengths[] = {(int64_t)strlen(text), sizeof digest};
  const cuseal_tensor in = {(void*)text, {CUSEAL_CPU, 0}, 1, {CUSEAL_UINT, 8, 1}, lengths, NULL, 0};
  cuseal_tensor out = {digest, {CUSEAL_CPU, 0}, 1, {CUSEAL_UINT, 8, 1}, lengths + 1, NULL, 0};

  const cuseal_stream stream = cuseal_stream_best();
  if (cuseal_shabal256(stream, &in, &out) != CUSEAL_OK) {
    snprintf(answer, answer_size, "%s", cuseal_last_error());
    return 1;
  }
  char hex[2 * sizeof digest + 1];
  for (size_t i = 0; i < sizeof digest; ++i) snprintf(hex + 2 * i, 3, "%02x", digest[i]);
  snprintf(answer, answer_size, "%s by cuseal %s on %s", hex, cuseal_version(),
           stream.device_type == CUSEAL_CPU ? "cpu" : "cuda");
  return 0;
}
