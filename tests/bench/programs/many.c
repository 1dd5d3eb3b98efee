/* usage: many events|threads|processes|mappings COUNT
 * Makes that many of one thing, all alive at once, and calls getppid for each. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Reading it blocks until the writing end is closed. */
static int gate[2];

static void require(int holds) {
  if (!holds) {
    perror("many");
    _exit(1);
  }
}

static void* call_and_wait(void* unused) {
  char byte = 0;
  getppid();
  require(read(gate[0], &byte, 1) == 0);
  return unused;
}

static void make_threads(long count) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 16);
  pthread_attr_setdetachstate(&small, PTHREAD_CREATE_DETACHED);
  for (long i = 0; i < count; ++i) {
    pthread_t thread;
    require(pthread_create(&thread, &small, call_and_wait, NULL) == 0);
  }
  close(gate[1]);
  pthread_exit(NULL);
}

static void make_processes(long count) {
  for (long i = 0; i < count; ++i) {
    const pid_t child = fork();
    require(child >= 0);
    if (child == 0) {
      close(gate[1]);
      call_and_wait(NULL);
      _exit(0);
    }
  }
  close(gate[1]);
  while (wait(NULL) > 0) {
  }
}

static void make_mappings(long count) {
  const int file = open("/proc/self/exe", O_RDONLY);
  for (long i = 0; i < count; ++i) {
    require(mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0) != MAP_FAILED);
    getppid();
  }
}

int main(int argc, char** argv) {
  require(argc == 3 && pipe(gate) == 0);
  const long count = atol(argv[2]);
  if (strcmp(argv[1], "threads") == 0) {
    make_threads(count);
  } else if (strcmp(argv[1], "processes") == 0) {
    make_processes(count);
  } else if (strcmp(argv[1], "mappings") == 0) {
    make_mappings(count);
  } else {
    for (long i = 0; i < count; ++i) {
      getppid();
    }
  }
  return 0;
}
