/* Calls the sealed library through its generated header. */
#include <swiglu.h>

#include <stdio.h>

int main(void) {
  float gate[] = {-1, 0, 2};
  float value[] = {3, 3, 3};
  float out[3];
  const cuseal_stream cpu = {CUSEAL_CPU, 0, NULL};
  int64_t length = 3;
  const cuseal_tensor g = {gate, {CUSEAL_CPU, 0}, 1, {CUSEAL_FLOAT, 32, 1}, &length, NULL, 0};
  cuseal_tensor v = g;
  cuseal_tensor o = g;
  v.data = value;
  o.data = out;

  if (swiglu_forward(cpu, &g, &v, &o) != CUSEAL_OK) {
    puts(swiglu_last_error());
    return 1;
  }
  printf("SwiGLU from C on cpu: [%.4f, %.4f, %.4f]\n", out[0], out[1], out[2]);
  return 0;
}
