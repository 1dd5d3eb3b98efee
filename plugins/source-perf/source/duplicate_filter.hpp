// Dropping the second sample of a thread that has the same event twice.
#pragma once

#include <phost/draft/event.h>

#include <map>
#include <unordered_map>

namespace phost::perf {

// A thread that starts while phost attaches may inherit an event and also be given its own, and
// the kernel does not say. The two have different ids, so the first id seen is the one that counts.
class DuplicateFilter {
 public:
  bool admits(const phost_event& sample, uint64_t id) {
    const phost_event_type* type = static_cast<const phost_sample*>(sample.detail)->type;
    return type->kind == PHOST_TYPE_PROBE ||
           ids_[sample.tid].try_emplace({type, sample.cpu}, id).first->second == id;
  }

  void forget(int32_t tid) { ids_.erase(tid); }

 private:
  std::unordered_map<int32_t, std::map<std::pair<const phost_event_type*, int32_t>, uint64_t>> ids_;
};

}  // namespace phost::perf
