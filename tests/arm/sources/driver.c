/* A libcuda.so.1 that prints what it is given. */
#include <stdio.h>

int cuLaunchKernel(long kernel, int a, int b, int c, int d, int e, int f, int g, long stream,
                   long arguments, long extra) {
  printf("%ld %d %d %d %d %d %d %d %ld %ld %ld\n", kernel, a, b, c, d, e, f, g, stream, arguments,
         extra);
  return 0;
}

int cuTexRefSetMipmapLevelClamp(long texture, float low, float high) {
  printf("%ld %g %g\n", texture, low, high);
  return 0;
}
