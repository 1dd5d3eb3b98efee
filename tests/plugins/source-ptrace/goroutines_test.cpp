// Telling Go's stacks from the words at a register, as both live sources do.
#include "thread-capture/goroutines.h"

#include "support/test.hpp"

TEST_CASE("the words of a goroutine say which stack the thread is on") {
  constexpr uint64_t sp = 0x7fffffffe390;
  const auto place = [](goroutine words) { return place_in_go(&words, sp); };
  constexpr uint64_t page = sp & ~uint64_t{0xfff};
  CHECK(place({page, page + 0x1000, page + 928, UINT64_MAX}) == ON_GOROUTINE_STACK);
  CHECK(place({page, page + 0x1000, page + 928, page + 928}) == ON_SYSTEM_STACK);
  CHECK(place({0xc000040000, 0xc000042000, 0xc0000403a0, UINT64_MAX}) == IN_VDSO_CALL);
  // The first thread of a program that is linked with musl.
  CHECK(place({0x3d8, sp + 0xf8, 0x778, 0x778}) == ON_SYSTEM_STACK);

  CHECK(place({}) == OUTSIDE_GO);
  CHECK(place({0x3d8, sp - 8, 0x778, 0x778}) == OUTSIDE_GO);
  CHECK(place({0x3d8, UINT64_MAX, 0x778, 0x778}) == OUTSIDE_GO);
  CHECK(place({page, page + 0x1000, page + 928, 0}) == OUTSIDE_GO);
}
