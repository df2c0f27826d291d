/* A caller with no framework gets arrays of its own, where Python would get views. */
#include <stdio.h>
#include <stdlib.h>

#include "ext.h"

int main(void) {
  const cuseal_stream cpu = {CUSEAL_CPU, 0, NULL};
  cuseal_tensor x = {
      (float[]){1, 2, 3, 4}, {CUSEAL_CPU, 0}, 2, {CUSEAL_FLOAT, 32, 1}, (int64_t[]){2, 2}, NULL, 0};
  const ext_aliases__result aliases = ext_aliases(cpu, &x);
  cuseal_array** arrays = aliases.value.items;
  const float* row = arrays[1]->tensor.data;
  printf("%d arrays, %g %g, none has %d\n", (int)aliases.value.count, row[0], row[1],
         (int)arrays[7]->tensor.shape[0]);
  for (int i = 0; i < aliases.value.count; ++i) arrays[i]->release(arrays[i]);
  free((void*)arrays);

  ext_Counter* counter = ext_Counter_new(cpu, 2).value;
  ext_Counter__release(ext_Counter_add(cpu, counter, 3).value);
  printf("%d\n", ext_count_of(cpu, counter).value);
  ext_Counter__release(counter);

  if (ext_fail(cpu, "value", &x) == CUSEAL_INVALID_ARGUMENT) puts(ext_last_error());
}
