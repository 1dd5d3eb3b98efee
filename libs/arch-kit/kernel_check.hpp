// An architecture plugin's self-test.
#pragma once

#include <phost/arch.h>

#include <phost/cxx/self_test.hpp>

namespace phost::arch {

// Stops a child in a syscall, and compares what the ABI's tables make of it with what the kernel
// says. Skips on a machine of another architecture.
void check_against_kernel(const phost_abi& abi);

template <const phost_abi& Abi>
void check_abi(const phost_host& /*host*/) {
  check_against_kernel(Abi);
}

}  // namespace phost::arch
