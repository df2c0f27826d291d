/* Calls each module on the best device, and passes each struct that may grow. It writes a plot into
 * the working folder. */
#include <cuseal/cuseal.h>

#include <stdio.h>
#include <stdlib.h>

static const cuseal_dtype bytes = {CUSEAL_UINT, 8, 1};
static const cuseal_dtype floats = {CUSEAL_FLOAT, 32, 1};

static void check(cuseal_status status) {
  if (status == CUSEAL_OK) return;
  puts(cuseal_last_error());
  exit(1);
}

static cuseal_tensor on_host(void* data, cuseal_dtype dtype, int32_t ndim, int64_t* shape) {
  return (cuseal_tensor){data, {CUSEAL_CPU, 0}, ndim, dtype, shape, NULL, 0};
}

static void describe(void) {
  /* A later library must not write past the size that it is given. */
  struct {
    cuseal_build_info build;
    int32_t after_build;
    cuseal_cpu_info cpu;
    int32_t after_cpu;
  } all = {{.size = sizeof all.build}, 7, {.size = sizeof all.cpu}, 7};
  check(cuseal_get_build_info(&all.build));
  check(cuseal_get_cpu_info(&all.cpu));
  cuseal_device_info gpu = {.size = sizeof gpu};
  if (cuseal_device_count() > 0) check(cuseal_get_device_info(0, &gpu));
  printf("structs %d %d %d\n", all.after_build, all.after_cpu, all.cpu.threads > 0);
}

static void sort_and_transform(cuseal_stream stream) {
  float signal[] = {3, 1, 4, 2};
  int64_t length = 4;
  cuseal_tensor tensor = on_host(signal, floats, 1, &length);
  printf("refusal %d\n", cuseal_sort(stream, NULL, NULL, false, &tensor));
  check(cuseal_sort(stream, &tensor, NULL, false, &tensor));
  printf("sort %g %g %g %g\n", signal[0], signal[1], signal[2], signal[3]);

  float spectrum[6];
  cuseal_tensor out = on_host(spectrum, (cuseal_dtype){CUSEAL_COMPLEX, 64, 1}, 1, (int64_t[]){3});
  cuseal_fft_plan* plan = NULL;
  check(cuseal_fft_plan_create(stream, floats, 1, &length, &plan));
  check(cuseal_fft_forward(stream, plan, &tensor, -1, 1, &out));
  cuseal_fft_plan_release(plan);
  printf("fft %.0f %.0f %.0f\n", spectrum[0], spectrum[2], spectrum[3]);
}

static void interleave(cuseal_stream stream) {
  const cuseal_interleave_calibration calibration = {
      .size = sizeof calibration, .width = 2, .height = 1, .pitch = 50, .slope = -7, .dpi = 324};
  cuseal_interleave_pattern* pattern = NULL;
  check(cuseal_interleave_pattern_looking_glass(7, &calibration, &pattern));
  cuseal_interleave_pattern_release(pattern);

  uint8_t views[7 * 3];
  for (int i = 0; i < 7 * 3; ++i) views[i] = (uint8_t)(i / 3);
  uint8_t panel[3];
  const cuseal_tensor in = on_host(views, bytes, 4, (int64_t[]){7, 1, 1, 3});
  cuseal_tensor out = on_host(panel, bytes, 3, (int64_t[]){1, 1, 3});
  check(cuseal_interleave_pattern_seven_views(CUSEAL_INTERLEAVE_REVERSE, &pattern));
  check(cuseal_interleave_stacked(stream, pattern, &in, 0, 0, &out));
  cuseal_interleave_pattern_release(pattern);
  printf("interleave %d %d %d\n", panel[0], panel[1], panel[2]);
}

static int32_t remember(void* context, uint64_t done, uint64_t total) {
  *(int*)context = done == total;
  return 0;
}

static void plot(cuseal_stream stream) {
  int has_ended = 0;
  const cuseal_plot_options options = {sizeof options, 1, &stream, 0, remember, &has_ended};
  check(cuseal_plot_write(".", 7900104405094198526U, 1337, 1, &options));
  cuseal_plot_info info = {.size = sizeof info};
  check(cuseal_plot_inspect("7900104405094198526_1337_1", &info));
  printf("plot %d %d %d\n", has_ended, (int)info.start, (int)info.done);
}

int main(void) {
  const cuseal_stream stream = cuseal_stream_best();
  describe();
  sort_and_transform(stream);
  interleave(stream);
  plot(stream);
  return 0;
}
