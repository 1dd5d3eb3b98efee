// Programs with known behaviour, for tests and for trying options. Their names are perf's.
#pragma once

#include <cstdint>

// Without mangling, so that each function appears in a stack just as it is written here.
extern "C" {

void noploop(uint64_t duration_ns);     // spins
void thloop(uint64_t duration_ns);      // two threads spin in test_loop
void leafloop(uint64_t duration_ns);    // spins in leaf, called by parent
void sqrtloop(uint64_t duration_ns);    // takes square roots
void brstack(uint64_t duration_ns);     // makes direct, indirect and conditional branches
void datasym(uint64_t duration_ns);     // writes to the variable buf1
void landlock(uint64_t duration_ns);    // calls landlock_add_rule twice, in vain, and returns
void inlineloop(uint64_t duration_ns);  // spins in inline_leaf in inline_middle in inline_parent
}
