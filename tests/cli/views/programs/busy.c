/* A process to attach to. It takes three page faults in `heavy` for each one in `light`, until it
 * is killed. With an argument, it instead runs 1000 short threads for each line that it reads. */
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { page_size = 65536, together = 100 };

static char* pages;

static inline __attribute__((always_inline)) void fault(char* page, int count) {
  for (int i = 0; i < count; i++) {
    madvise(page, 1, MADV_DONTNEED);
    *(volatile char*)page = 1;
  }
}

void heavy(void) { fault(pages, 30); }

void light(void) { fault(pages, 10); }

void* brief(void* page) {
  fault(page, 1);
  return NULL;
}

int main(int count, char** words) {
  (void)words;
  pages =
      mmap(NULL, together * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, together * page_size, MADV_NOHUGEPAGE);
  puts("ready");
  fflush(stdout);
  while (count == 1) {
    heavy();
    light();
    usleep(5000);
  }
  while (getchar() == '\n') {
    for (int started = 0; started < 1000; started += together) {
      pthread_t threads[together];
      for (int i = 0; i < together; i++) {
        pthread_create(&threads[i], NULL, brief, pages + i * page_size);
      }
      for (int i = 0; i < together; i++) {
        pthread_join(threads[i], NULL);
      }
    }
    puts("done");
    fflush(stdout);
  }
  return 0;
}
