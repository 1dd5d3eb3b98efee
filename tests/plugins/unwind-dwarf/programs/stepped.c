// Every kind of prologue and epilogue, between two breakpoints.
#include <alloca.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define APART __attribute__((noinline))
// The jump is never taken. It keeps the trap from looking like the end of the function.
#define BREAKPOINT() __asm__ volatile("test %%esp, %%esp; jz 1f; int3; 1:" ::: "cc")

static volatile int sink = 3;

static APART void touch(volatile char* bytes) { bytes[0] = (char)sink; }

static APART int recurse(int depth) {
  const int kept = sink;
  const int below = depth == 0 ? 0 : recurse(depth - 1);
  sink = kept;
  return below * kept + depth;
}

static APART void grows(void) { touch(alloca(sink * 40)); }

static APART void realigns(void) {
  _Alignas(64) char bytes[64];
  touch(bytes);
}

static APART void realigns_and_grows(void) {
  _Alignas(64) char bytes[64];
  touch(alloca(sink * 8));
  touch(bytes);
}

static APART void chooses(int choice) {
  char bytes[200];
  if (choice == 0) {
    return;
  }
  touch(bytes);
}

#ifndef OWN_CODE_ONLY
static int compare(const void* left, const void* right) {
  return *(const int*)left - *(const int*)right + recurse(0);
}

static APART void calls_libraries(void) {
  int numbers[] = {3, 1, 2};
  qsort(numbers, 3, sizeof numbers[0], compare);
// Elsewhere time() reads the clock in a loop, which starts again whenever a tick falls inside it.
#if defined(__x86_64__) && defined(__GLIBC__)
  sink += time(NULL) == 0;  // in the vdso
#endif
}
#endif

int main(void) {
  BREAKPOINT();
  sink = recurse(sink) != 0 ? 3 : 2;
  grows();
  realigns();
  realigns_and_grows();
  chooses(sink - 3);
  chooses(sink);
#ifndef OWN_CODE_ONLY
  calls_libraries();
#endif
  BREAKPOINT();
  return 0;
}
