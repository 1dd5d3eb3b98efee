// Each argument names a shape of stack, at the top of which mark() makes one getppid call.
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <ucontext.h>
#endif

// With -fno-optimize-sibling-calls, each of these has a frame under its own name.
#define FRAME __attribute__((noinline, used))

static volatile int sink = 1;
static char other_stack[1 << 16];

FRAME void mark(void) { getppid(); }
FRAME void touch(volatile char* bytes) { *bytes = 0; }

FRAME void plain(void) { mark(); }

FRAME void descend(int depth) {
  char bytes[128];
  touch(bytes);
  depth > 1 ? descend(depth - 1) : mark();
}
FRAME void deep(void) { descend(sink * 3000); }

// Most of its pages are never touched.
FRAME void large(void) {
  char bytes[600 << 10];
  touch(bytes);
  mark();
}

FRAME void realigned(void) {
  _Alignas(256) char bytes[256];
  touch(alloca(sink * 1000));
  touch(bytes);
  mark();
}

FRAME int compare(const void* key, const void* element) {
  mark();
  return key != element;
}
FRAME void callback(void) {
  // Through a pointer, or else the header's inline copy would be used.
  __typeof__(&bsearch) volatile search = bsearch;
  search(other_stack, other_stack, 1, 1, compare);
}

FRAME void* in_thread(void* unused) {
  mark();
  return unused;
}
FRAME void thread(void) {
  pthread_t id;
  pthread_create(&id, NULL, in_thread, NULL);
  pthread_join(id, NULL);
}

FRAME void handler(int number) {
  sink = number != 0;
  mark();
}
FRAME void interrupt(int flags) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
  kill(getpid(), SIGUSR1);
}
FRAME void signalled(void) { interrupt(0); }
FRAME void alternate(void) {
  sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
  interrupt(SA_ONSTACK | SA_SIGINFO);
}

FRAME void context(void) {
#ifdef __GLIBC__
  static ucontext_t here;
  static ucontext_t there;
  getcontext(&there);
  there.uc_stack = (stack_t){.ss_sp = malloc(sizeof other_stack), .ss_size = sizeof other_stack};
  there.uc_link = &here;
  makecontext(&there, plain, 0);
  swapcontext(&here, &there);
#endif
}

FRAME void vforked(void) {
  if (vfork() == 0) {  // NOLINT(bugprone-unsafe-functions)
    mark();
    _exit(0);
  }
  wait(NULL);
}

FRAME _Noreturn void never_returns(void) {
  mark();
  _exit(0);
}
FRAME void doomed(void) { never_returns(); }

#ifdef WITH_DLOPEN
FRAME void opened(void) {
  void* library = dlopen("./library.so", RTLD_NOW);
  ((void (*)(void (*)(void)))dlsym(library, "in_library"))(mark);
  dlclose(library);
}
#endif

#define SHAPE(name)                \
  if (strcmp(*argv, #name) == 0) { \
    name();                        \
  }

int main(int argc, char** argv) {
  for (++argv; --argc > 0; ++argv) {
    SHAPE(plain)
    SHAPE(deep)
    SHAPE(large)
    SHAPE(realigned)
    SHAPE(callback)
    SHAPE(thread)
    SHAPE(signalled)
    SHAPE(alternate)
    SHAPE(context)
    SHAPE(vforked)
    SHAPE(doomed)
#ifdef WITH_DLOPEN
    SHAPE(opened)
#endif
  }
  return 0;
}
