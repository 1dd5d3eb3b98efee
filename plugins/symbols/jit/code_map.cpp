#include "jit/code_map.hpp"

#include <bit>

namespace phost::symbols {

void CodeMap::add(const Function& function) {
  if (function.size != 0) {
    by_width_[std::bit_width(function.size)].insert({function.start, {function, count_++}});
  }
}

const CodeMap::Function* CodeMap::find(uint64_t address, uint64_t time_ns) const {
  const Entry* before = nullptr;
  const Entry* after = nullptr;
  for (const auto& [width, entries] : by_width_) {
    for (auto next = entries.upper_bound(address); next != entries.begin();) {
      const Entry& entry = (--next)->second;
      const uint64_t distance = address - entry.function.start;
      if (static_cast<unsigned>(std::bit_width(distance)) > width) {
        break;
      }
      if (distance >= entry.function.size) {
        continue;
      }
      if (entry.function.time_ns <= time_ns) {
        before = before == nullptr || entry.order > before->order ? &entry : before;
      } else {
        after = after == nullptr || entry.order < after->order ? &entry : after;
      }
    }
  }
  const Entry* best = before != nullptr ? before : after;
  return best != nullptr ? &best->function : nullptr;
}

}  // namespace phost::symbols
