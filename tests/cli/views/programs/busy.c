/* A process to attach to. It takes three page faults in `heavy` for each one in `light`, until it
 * is killed. With an argument, it instead runs 1000 short threads for each line that it reads. */
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile char* page;

static inline __attribute__((always_inline)) void fault(int count) {
  for (int i = 0; i < count; i++) {
    madvise((void*)page, 1, MADV_DONTNEED);
    *page = 1;
  }
}

void heavy(void) { fault(30); }

void light(void) { fault(10); }

void* brief(void* nothing) {
  fault(1);
  return nothing;
}

int main(int count, char** words) {
  (void)words;
  page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  puts("ready");
  fflush(stdout);
  while (count == 1) {
    heavy();
    light();
    usleep(5000);
  }
  while (getchar() == '\n') {
    for (int i = 0; i < 1000; i++) {
      pthread_t thread;
      pthread_create(&thread, NULL, brief, NULL);
      pthread_join(thread, NULL);
    }
    puts("done");
    fflush(stdout);
  }
  return 0;
}
