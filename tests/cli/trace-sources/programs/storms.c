/* Presses on a tracer in the way that its first argument names. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static atomic_long* made;

static void require(int holds) {
  if (!holds) {
    perror("storms");
    _exit(99);
  }
}

static void map_code(int fd) {
  void* code =
      mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);
  require(code != MAP_FAILED);
  munmap(code, 4096);
}

static void* make_calls(void* unused) {
  for (int i = 0; i < 5; ++i) {
    getppid();
    ++*made;
  }
  return unused;
}

static void one_round(char* self) {
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i) {
    require(pthread_create(&threads[i], NULL, make_calls, NULL) == 0);
  }
  for (int i = 0; i < 4; ++i) {
    pthread_join(threads[i], NULL);
  }
  for (int i = 0; i < 4; ++i) {
    if (fork() == 0) {
      make_calls(NULL);
      if (i == 0) {
        execl(self, self, "nothing", NULL);
      }
      _exit(0);
    }
  }
  while (wait(NULL) > 0) {
  }
  void* library = dlopen("libm.so.6", RTLD_NOW);
  require(library != NULL);
  make_calls(NULL);
  dlclose(library);
}

/* Threads, forks, execs and dlopen, with a pause after each round. Prints how many calls of getppid
 * it made. */
static void soak(char* self, long seconds, int pause_us) {
  made = mmap(NULL, sizeof *made, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const time_t end = time(NULL) + seconds;
  do {
    one_round(self);
    usleep(pause_us);
  } while (time(NULL) < end);
  printf("%ld\n", (long)*made);
}

int main(int argc, char** argv) {
  if (argc >= 3 && strcmp(argv[1], "soak") == 0) {
    soak(argv[0], atol(argv[2]), argc > 3 ? atoi(argv[3]) : 20000);
  } else if (argc == 3 && strcmp(argv[1], "lease") == 0) {
    signal(SIGIO, SIG_IGN);
    const int file = open(argv[2], O_RDONLY);
    require(fcntl(file, F_SETLEASE, F_WRLCK) == 0);
    map_code(file);
  } else if (argc == 2 && strcmp(argv[1], "generate") == 0) {
    const int file = memfd_create("generated", 0);
    require(ftruncate(file, 4096) == 0);
    map_code(file);
    map_code(-1);
  }
  return 0;
}
