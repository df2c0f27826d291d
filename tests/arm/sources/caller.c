#include <stdio.h>

double my_scaled(int count, float factor);
int my_runtime(void);
int my_driver(void);

int main(void) {
  const int driver = my_driver();
  printf("scaled %g, driver %d, runtime %s\n", my_scaled(3, 1.5F), driver,
         my_runtime() == 0 ? "works" : "fails");
  return 0;
}
