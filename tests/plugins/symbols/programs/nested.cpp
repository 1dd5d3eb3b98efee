// Inlined calls whose code the optimiser scatters. Compiled twice, once with -DSECOND, so that a
// program has two units. The tests know the lines that #line sets.
#ifdef SECOND
#define UNIT second
#define MARK "second_mark"
#else
#define UNIT first
#define MARK "first_mark"
#endif

#define ALWAYS_INLINE inline __attribute__((always_inline))

void consume(int value);

namespace shared {

struct Counter {
  int total = 0;
  ALWAYS_INLINE void add(int value) {
    if (__builtin_expect(value % 7 == 0, 0)) {
      consume(total);
    }
    total += value;
  }
};

ALWAYS_INLINE int sum(int count) {
  Counter counter;
  for (int i = 0; i < count; ++i) {
    counter.add(i * count);
  }
  return counter.total;
}

}  // namespace shared

namespace UNIT {

template <class Number>
ALWAYS_INLINE void inner(Number value) {
  // The optimiser may copy the statement, and then only one copy bears the mark.
#line 101
  __asm__ volatile(".ifndef " MARK "\n" MARK ":\n.endif\nnop" : : "r"(value));
}

ALWAYS_INLINE int middle(int count) {
  const int total = shared::sum(count);
#line 202
  inner(total);
  return total + shared::sum(total);
}

__attribute__((noinline, used)) int outer(int count) {
  const auto report = [count](int value)
                          __attribute__((noinline)) { consume(shared::sum(value + count)); };
#line 303
  report(middle(count));
  return shared::sum(count + 1);
}

}  // namespace UNIT

#ifndef SECOND
__attribute__((noinline)) void consume(int value) { __asm__ volatile("" : : "r"(value)); }

int main(int count, char** /*arguments*/) { return first::outer(count); }
#endif
