// The bit fields of struct perf_branch_entry, which a big-endian compiler fills from the top down.
#pragma once

#include <cstdint>

namespace phost::perf {

constexpr int branch_field_widths[] = {1, 1, 1, 1, 16, 4, 2, 4, 3};

constexpr uint64_t little_endian_branch_flags(uint64_t flags) {
  uint64_t result = 0;
  int position = 0;
  for (const int width : branch_field_widths) {
    result |= (flags << position >> (64 - width)) << position;
    position += width;
  }
  return result;
}

constexpr uint64_t big_endian_branch_flags(uint64_t flags) {
  uint64_t result = 0;
  int position = 0;
  for (const int width : branch_field_widths) {
    result |= (flags >> position << (64 - width)) >> position;
    position += width;
  }
  return result;
}

}  // namespace phost::perf
