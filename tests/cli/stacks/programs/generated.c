// Calls getppid from below code that it generates, which keeps a frame pointer unless there is an
// argument.
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char with_record[] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";  // push, mov, call, pop, ret
static const char without[] = "\x55\x31\xed\xff\xd7\x5d\xc3";          // push, xor, call, pop, ret

__attribute__((noinline)) void mark(void) { getppid(); }

int main(int argc, char** argv) {
  (void)argv;
  void* code =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, argc == 1 ? with_record : without, sizeof without);
  ((void (*)(void (*)(void)))code)(mark);
  return 0;
}
