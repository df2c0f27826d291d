/* Takes results from libcuseal, and calls a user's library through its entry. */
#include <cuseal/cuseal.h>

#include <stdio.h>
#include <stdlib.h>

const cuseal_runtime* old_kit__runtime(void);

static void check(cuseal_status status) {
  if (status == CUSEAL_OK) return;
  puts(cuseal_last_error());
  exit(1);
}

static void print(const char* name, cuseal_array* array) {
  const float* numbers = array->tensor.data;
  printf("%s", name);
  for (int64_t i = 0; i < array->tensor.shape[0]; ++i) printf(" %.1f", numbers[i]);
  puts("");
  array->release(array);
}

static void take_results(cuseal_stream stream) {
  float numbers[] = {3, 1, 4, 1, 5, 9};
  const cuseal_dtype floats = {CUSEAL_FLOAT, 32, 1};
  const cuseal_tensor row = {numbers, {CUSEAL_CPU, 0}, 1, floats, (int64_t[]){6}, NULL, 0};
  const cuseal_tensor matrix = {numbers, {CUSEAL_CPU, 0}, 2, floats, (int64_t[]){2, 3}, NULL, 0};
  const cuseal_tensor taps = {numbers, {CUSEAL_CPU, 0}, 1, floats, (int64_t[]){4}, NULL, 0};

  const cuseal_int64_list axes = {(int64_t[]){0}, 1};
  const cuseal_result sums =
      cuseal_array_reduce(stream, &matrix, NULL, &axes, CUSEAL_SUM, false, NULL, NULL);
  check(sums.status);
  print("sums", sums.value);

  const cuseal_pair_result top = cuseal_array_topk(stream, &row, NULL, 2, true);
  check(top.status);
  print("top", top.value.first);
  top.value.second->release(top.value.second);

  const cuseal_unique_result unique = cuseal_array_unique(stream, &taps, false, false, false);
  check(unique.status);
  print("unique", unique.value.values);

  const cuseal_result filtered =
      cuseal_array_convolve(stream, &row, &taps, CUSEAL_CONVOLVE_VALID, NULL, NULL);
  check(filtered.status);
  print("filtered", filtered.value);
}

static void call_an_entry(void) {
  const cuseal_runtime* runtime = old_kit__runtime();
  const cuseal_context context = {.size = sizeof context, .stream = {CUSEAL_CPU, 0, NULL}};
  cuseal_value fields[] = {{.tag = CUSEAL_VALUE_INT, .integer = 3},
                           {.tag = CUSEAL_VALUE_INT, .integer = 1}};
  const cuseal_value arguments[] = {{.tag = CUSEAL_VALUE_LIST, .integer = 2, .pointer = fields},
                                    {.tag = CUSEAL_VALUE_FLOAT, .real = 2}};
  cuseal_value result;
  check(runtime->find("old_ramp")(&context, arguments, 2, &result));
  print("ramp", result.pointer);
  result.pointer = NULL;
  runtime->release_result(&result);
}

int main(void) {
  take_results(cuseal_stream_best());
  call_an_entry();
  return 0;
}
