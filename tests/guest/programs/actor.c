/* For each byte of its input it names itself in a syscall, computes for a while, and answers. */
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) void compute(void) {
  const clock_t end = clock() + CLOCKS_PER_SEC / 20;
  while (clock() < end) {
    for (volatile int i = 0; i < 100000; ++i) {
    }
  }
}

int main(int count, char** arguments) {
  const char* name = arguments[count - 1];
  prctl(PR_SET_NAME, name);
  for (char byte; read(STDIN_FILENO, &byte, 1) == 1;) {
    syscall(SYS_faccessat, AT_FDCWD, name, F_OK);
    compute();
    if (write(STDOUT_FILENO, &byte, 1) != 1) {
      return 1;
    }
  }
  return 0;
}
