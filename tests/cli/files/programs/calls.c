/* Calls that go deeper than a branch record, with inlined code on the way and in the leaf. The
 * breakpoints tell a single-stepping tracer where to take samples. */
static volatile int sink;

static inline __attribute__((always_inline)) void store(int value) {
  __asm__ volatile("int3; nop"); /* line: store */
  sink = value;
}

static __attribute__((noinline)) void leaf(int value) { store(value); /* line: leaf */ }

static void descend(int depth);

static inline __attribute__((always_inline)) void visit(int depth) {
  leaf(depth); /* line: visit */
  sink = 0;
}

static __attribute__((noinline)) void even(int depth) {
  descend(depth - 1);
  sink = 1;
}

static __attribute__((noinline)) void descend(int depth) {
  visit(depth); /* line: descend */
  if (depth % 3 == 2) {
    even(depth);
  } else if (depth > 0) {
    descend(depth - 1);
  }
  sink = 2;
}

int main(void) {
  descend(30);
  leaf(0); /* after the record has overflowed and drained */
  return 0;
}
