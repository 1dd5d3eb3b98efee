/* Spends 60 ms of processor time in one function, and some of it in the vdso. */
#include <time.h>

static __attribute__((noinline)) void spin_here(void) {
  struct timespec now;
  for (volatile int i = 0; i < 20000; i++) {
    if (i % 8 == 0) {
      clock_gettime(CLOCK_MONOTONIC, &now);
    }
  }
}

int main(void) {
  while (clock() < CLOCKS_PER_SEC * 60 / 1000) {
    spin_here();
  }
  return 0;
}
