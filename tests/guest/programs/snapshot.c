/* A program with no C library, so that it and its recordings are small enough to keep. ARCH/
 * snapshot.s has the rest. */
#include <asm/signal.h>
#include <asm/unistd.h>
#include <linux/fcntl.h>

#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")
#define FRAME __attribute__((noinline))

long call(long first, long second, long third, long fourth, long number);
void crowded(void); /* makes a syscall with the link register and the frame pointer in other use */
void restorer(void);

static inline __attribute__((always_inline)) void folded(void) {
  call(AT_FDCWD, (long)"/absent", 4, 0, __NR_faccessat);
}

FRAME void with_alloca(long size) {
  char* space = __builtin_alloca(size);
  USE(space);
  folded();
  crowded();
  USE(space);
}

FRAME void handle(void) {
  static const long interval[] = {0, 1000};
  USE(call((long)interval, 0, 0, 0, __NR_nanosleep));
}

FRAME void begin(void) {
  const long action[] = {(long)handle, SA_SIGINFO | SA_RESTORER, (long)restorer, 1 << (SIGINT - 1)};
  const long failure = call(SIGUSR1, (long)action, 0, sizeof(long), __NR_rt_sigaction);
  with_alloca(failure + 64);
  call(call(0, 0, 0, 0, __NR_getpid), SIGUSR1, 0, 0, __NR_kill);
  USE(call(0, 0, 0, 0, __NR_exit));
}
