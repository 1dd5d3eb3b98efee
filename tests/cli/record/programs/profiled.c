/* profiled spin|deep|wait MILLISECONDS. The tests find lines by the words that end them. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void leaf(void) {
  while (++sink % 1000000 != 0) { /* in leaf */
  }
}

static inline __attribute__((always_inline)) void middle(void) { leaf(); /* in middle */ }

__attribute__((noinline)) void parent(long milliseconds) {
  while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000)) {
    middle(); /* in parent */
  }
}

/* Each level takes a kilobyte of stack. */
__attribute__((noinline)) void descend(int levels, long milliseconds) {
  volatile char room[1024];
  room[0] = 0;
  if (levels > 1) {
    descend(levels - 1, milliseconds);
  } else {
    parent(milliseconds);
  }
  sink += room[0];
}

__attribute__((noinline)) void long_wait(long milliseconds) {
  usleep(milliseconds * 1000);
  ++sink;
}

int main(int argc, char** argv) {
  const long milliseconds = atol(argv[argc - 1]);
  if (strcmp(argv[1], "wait") == 0) {
    long_wait(milliseconds);
  } else {
    descend(strcmp(argv[1], "deep") == 0 ? 40 : 1, milliseconds);
  }
  return 0;
}
