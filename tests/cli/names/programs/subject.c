/* Calls getppid from an inlined function inside OUTER, once its standard input has ended. With
 * arguments, it first runs its own file again from a memfd. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#ifndef OUTER
#define OUTER original
#endif

static inline __attribute__((always_inline)) int inner(void) { return getppid() + 1; }

__attribute__((noinline)) int OUTER(void) { return inner() * 2; }

int main(int count, char** arguments) {
  if (count > 1) {
    const int copy = memfd_create("subject", MFD_CLOEXEC);
    sendfile(copy, open(arguments[0], O_RDONLY | O_CLOEXEC), NULL, 1 << 30);
    arguments[1] = NULL;
    return fexecve(copy, arguments, environ);
  }
  char byte = 0;
  while (read(0, &byte, 1) > 0) {
  }
  return OUTER() == 0;
}
