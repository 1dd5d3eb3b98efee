/* Reaches mark() through stacks of many shapes. mark() makes one syscall, which names the shape. */
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* Keeps a call from being its function's last act, and a value from being optimised away. */
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")
#define FRAME __attribute__((noinline))

FRAME void mark(const char* shape) { USE(syscall(SYS_faccessat, AT_FDCWD, shape, F_OK)); }

static inline __attribute__((always_inline)) void folded(void) { mark("inlined"); }
FRAME void with_inlined(void) {
  folded();
  USE(0);
}

FRAME void with_alloca(size_t size) {
  char* space = alloca(size);
  memset(space, 1, size);
  mark("alloca");
  USE(space);
}

FRAME void recurse(int depth) {
  char space[200];
  if (depth > 0) {
    recurse(depth - 1);
  } else {
    mark("deep");
  }
  USE(space);
}

FRAME int compare(const void* left, const void* right) {
  mark("callback");
  return *(const int*)left - *(const int*)right;
}

static const char* volatile signal_shape;
FRAME void handle(int number) {
  mark(signal_shape);
  USE(number);
}
FRAME void interrupt(const char* shape, int flags) {
  const struct sigaction action = {.sa_handler = handle, .sa_flags = flags};
  signal_shape = shape;
  sigaction(SIGUSR1, &action, NULL);
  USE(syscall(SYS_kill, getpid(), SIGUSR1));
}

FRAME void* in_thread(void* argument) {
  mark("thread");
  return argument;
}

FRAME void in_context(void) {
  mark("context");
  USE(0);
}
FRAME void switch_context(void) {
  static char stack[1 << 16];
  static ucontext_t here;
  static ucontext_t there;
  getcontext(&there);
  there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  there.uc_link = &here;
  makecontext(&there, in_context, 0);
  swapcontext(&here, &there);
}

/* perf_event copies nothing if the stack pointer is on a page that was never touched. */
FRAME void touch_stack(void) {
  char space[1 << 15];
  memset(space, 0, sizeof space);
  USE(space);
}

int main(int count, char** arguments) {
  (void)arguments;
  touch_stack();
  with_inlined();
  with_alloca((size_t)count * 1000);
  recurse(40);
  int numbers[] = {2, 1};
  qsort(numbers, 2, sizeof *numbers, compare);
  interrupt("signal", 0);
  interrupt("siginfo", SA_SIGINFO);
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
#ifndef WITHOUT_CONTEXTS
  switch_context();
#endif
  return 0;
}
