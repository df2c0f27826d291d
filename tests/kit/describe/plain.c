/* Calls plain.cu through its generated header. Prints what it has checked. */
#include "plain.h"

#include <assert.h>
#include <stdio.h>

int main(void) {
  const my_Ray ray = {{1, 2, 3}, 0.1};
  const my_Ray moved = my_moved(0, ray, (my_float3){1, 1, 1});
  my_Options options = {0, {0, 0}, my_Mode_slow};
  my_Counter* counter = NULL;
  my_defaults(&options);
  my_open(&counter, 4);
  assert(moved.origin.z == 4 && moved.length == 0.1 && my_doubled(options).steps[1] == 4);
  assert(my_count(counter) == 5 && maths_twice_int(4) == 8 && my_stream(2, NULL, 3) == 6);
  my_close(&counter);

  const cuseal_runtime* runtime = my_kit__runtime();
  const cuseal_stream stream = runtime->stream_best();
  const uint32_t one[] = {1, 1, 1};
  void* data = NULL;
  runtime->pinned_allocate(stream, sizeof(float), &data);
  if (my_fill_span__launch(stream, one, one, 0, (my_Span){data, 1}, 0x3c00, ray) != CUSEAL_OK) {
    return puts(runtime->last_error()) < 0;
  }
  runtime->stream_synchronize(stream);
  return printf("%.1f\n", *(float*)data) < 0;
}
