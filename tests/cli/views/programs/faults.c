/* Takes a known number of page faults in each of a few stacks, so that a profile of them is the
 * same every time. With an argument, it takes them in seeded random stacks and in two processes. */
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { page_size = 65536, pages = 4096 };

static volatile char* next_page;
static unsigned seed = 1;

static inline __attribute__((always_inline)) void store(void) {
  *next_page = 1; /* line of store */
  next_page += page_size;
}

static inline __attribute__((always_inline)) void store_many(int count) {
  for (int i = 0; i < count; i++) {
    store(); /* line of store_many */
  }
}

void touch(int count) { store_many(count); /* line of touch */ }

void left(void) { touch(400); }

void right(void) {
  touch(130);
  store_many(250);
}

void recurse(int depth) {
  if (depth == 0) {
    touch(170);
  } else {
    recurse(depth - 1);
  }
}

void rare(void) { touch(3); }

static unsigned next_random(void) { return (seed = seed * 1103515245 + 12345) >> 16; }

static void (*wanderers[3])(int);

#define WANDERER(name)                          \
  void name(int depth) {                        \
    if (depth == 0 || next_random() % 4 == 0) { \
      store();                                  \
    } else {                                    \
      wanderers[next_random() % 3](depth - 1);  \
    }                                           \
  }
WANDERER(north)
WANDERER(south)
WANDERER(east)

int main(int count, char** words) {
  const size_t size = (size_t)pages * page_size;
  next_page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise((void*)next_page, size, MADV_NOHUGEPAGE);
  if (count == 1) {
    left();
    right();
    recurse(2);
    rare();
    return 0;
  }
  wanderers[0] = north;
  wanderers[1] = south;
  wanderers[2] = east;
  if (fork() == 0) {
    prctl(PR_SET_NAME, words[1]);
    seed = 2;
  }
  for (int i = 0; i < 600; i++) {
    north(6);
  }
  wait(NULL);
  return 0;
}
