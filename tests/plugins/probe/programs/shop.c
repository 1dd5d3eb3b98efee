/* Tests name lines by the marks at their ends. With an argument, it waits for its input to end. */
#include <stdio.h>
#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>

unsigned short shop_sold_semaphore __attribute__((section(".probes")));
long total = 7;

struct tag {
  char code[8];
  unsigned low : 3;
  unsigned high : 9;
};

struct item {
  int id;
  const char* name;
  struct tag tag;
  union {
    struct item* next;
    long unused;
  };
  short sizes[2][3];
};

static inline __attribute__((always_inline)) int twice(int amount) {
  total += amount; /* adds */
  return amount * 2;
}

__attribute__((noinline)) int sell(struct item* item, int count) {
  int price = twice(count) + item->id;
  printf("%d\n", price); /* prints */
  price += twice(item->id);
  if (shop_sold_semaphore) {
    STAP_PROBE3(shop, sold, item->name, price, -5);
  }
  return price + count;
}

__attribute__((noinline)) struct item* after(struct item* item) { return item->next; }

int main(int count, char** words) {
  struct item pear = {2, "pear"};
  struct item apple = {-1, "apple", {"ab", 5, 300}, {&pear}, {{1, 2, 3}, {4, 5, -6}}};
  const int price = sell(&apple, count + 2);
  fflush(stdout);
  while (words[1] != NULL && getchar() != EOF) {
  }
  return price == after(&apple)->id;
}
