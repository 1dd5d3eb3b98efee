/* Makes known numbers of events: subject MODE COUNT. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

volatile int watched;
static long count;

__attribute__((noinline)) void probed(void) { ++watched; }

/* Closes the descriptors -1, -2 and so on, so that each call can be told from the others. */
static void* work(void* unused) {
  for (long i = 1; i <= count; ++i) {
    probed();
    close((int)-i);
  }
  return unused;
}

/* Works three times: here, in a new thread and in a child process. */
static void family(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  if (fork() == 0) {
    work(NULL);
    _exit(0);
  }
  work(NULL);
  pthread_join(thread, NULL);
  wait(NULL);
}

static void* work_when_told(void* unused) {
  char nothing;
  return read(STDIN_FILENO, &nothing, 1) == 0 ? work(unused) : NULL;
}

/* Ends its output once it has two threads, which work when their input ends. */
static void attachable(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, work_when_told, NULL);
  close(STDOUT_FILENO);
  work_when_told(NULL);
  pthread_join(thread, NULL);
}

/* Like attachable, but goes on to start more threads, 300 in all. */
static void breeding(void) {
  pthread_t threads[300];
  for (int i = 0; i < 300; ++i) {
    pthread_create(&threads[i], NULL, work_when_told, NULL);
    if (i == 50) {
      close(STDOUT_FILENO);
    }
    usleep(50);
  }
  for (int i = 0; i < 300; ++i) {
    pthread_join(threads[i], NULL);
  }
}

static void spin(void) {
  const clock_t end = count * (CLOCKS_PER_SEC / 1000);
  while (clock() < end) {
    for (int i = 0; i < 100000; ++i) {
      ++watched;
    }
  }
}

static void touch_pages(void) {
  const long page = sysconf(_SC_PAGESIZE);
  char* pages = mmap((void*)0x50000000, count * page, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  for (long i = 0; i < count; ++i) {
    pages[i * page] = 1;
  }
}

static void storm(const char* self) {
  for (long i = 0; i < count; ++i) {
    if (fork() == 0) {
      execl(self, self, "work", "0", NULL);
      _exit(1);
    }
  }
  while (wait(NULL) > 0) {
  }
}

int main(int argc, char** argv) {
  const char* mode = argv[1];
  count = atol(argv[argc - 1]);
  if (strcmp(mode, "family") == 0) {
    family();
  } else if (strcmp(mode, "attachable") == 0) {
    attachable();
  } else if (strcmp(mode, "breeding") == 0) {
    breeding();
  } else if (strcmp(mode, "spin") == 0) {
    spin();
  } else if (strcmp(mode, "touch") == 0) {
    touch_pages();
  } else if (strcmp(mode, "storm") == 0) {
    storm(argv[0]);
  } else if (strcmp(mode, "sleep") == 0) {
    usleep(count * 1000);
  } else {
    work(NULL);
  }
  return 0;
}
