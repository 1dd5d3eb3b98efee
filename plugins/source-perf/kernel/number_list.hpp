// Lists such as "0-3,8", in which sysfs gives processors and bit positions.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "procfs/kernel_file.hpp"

namespace phost::perf {

inline std::vector<int32_t> expand_number_list(std::string_view text) {
  std::vector<int32_t> numbers;
  while (!text.empty()) {
    std::string_view range = procfs::take_until(text, ',');
    const auto first = procfs::leading_number<uint16_t>(procfs::take_until(range, '-'));
    const auto last = std::max(first, procfs::leading_number<uint16_t>(range));
    for (int32_t number = first; number <= last; ++number) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

}  // namespace phost::perf
