// Spends its time in the vdso, in PLT stubs and in short functions.
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) long leaf(long seed) { return labs(seed) * 3; }

__attribute__((noinline)) int spin(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return leaf(now.tv_nsec) < 0;
}

int main(void) {
  int never = 0;
  while (clock() < CLOCKS_PER_SEC / 5) {
    for (int round = 0; round < 10000; ++round) {
      never += spin();
    }
  }
  return never;
}
