/* usage: calls syscalls|hits COUNT
 * Makes COUNT syscalls, or calls `probed` COUNT times, under a stack of 16 frames. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile long sink;

/* The kernel emulates a push at a probe, and single-steps most other instructions at many times the
 * cost. Built with -DLEAF, this function starts with one of those. */
#ifdef LEAF
__attribute__((noinline)) void probed(long value) { sink = value; }
#else
__attribute__((noinline, weak)) void keep(long value) { sink = value; }

__attribute__((noinline)) void probed(long value) {
  keep(0);
  sink = value;
}
#endif

static __attribute__((noinline)) void descend(int depth, int syscalls, long count) {
  if (depth > 0) {
    descend(depth - 1, syscalls, count);
  } else {
    for (long i = 0; i < count; ++i) {
      syscalls ? (void)getppid() : probed(i);
    }
  }
  sink = depth; /* so that the call above is no jump */
}

int main(int argc, char** argv) {
  if (argc != 3) {
    return 2;
  }
  descend(10, strcmp(argv[1], "syscalls") == 0, atol(argv[2]));
  return 0;
}
