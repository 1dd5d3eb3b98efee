/* usage: counted N [wait]
 * Calls getppid and touches a new page N times each: in itself, in a thread and in a child. With
 * "wait", it first reads a byte. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static long times;

__attribute__((noinline)) void* work(void* unused) {
  const long page = sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, times * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, times * page, MADV_NOHUGEPAGE);
  for (long i = 0; i < times; ++i) {
    pages[i * page] = (char)getppid();
  }
  return unused;
}

int main(int argc, char** argv) {
  char byte = 0;
  if (argc > 2 && read(STDIN_FILENO, &byte, 1) != 1) {
    return 1;
  }
  times = strtol(argv[1], NULL, 10);
  work(NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
  if (fork() == 0) {
    work(NULL);
    _exit(0);
  }
  wait(NULL);
  return 0;
}
