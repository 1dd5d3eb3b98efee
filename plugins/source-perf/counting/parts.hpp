// The parts of a target that are counted apart: processors, sets of them, or threads.
#pragma once

#include <phost/draft/counters.h>

#include <map>
#include <span>
#include <string>
#include <vector>

namespace phost::perf {

class Parts {
 public:
  // `cpus` are those of the target. Throws if the target cannot be divided in that way.
  Parts(const phost_counting& counting, std::span<const int32_t> cpus, const std::string& sysfs);

  // Of what was counted on a processor or in a thread. Null if counts are not divided.
  [[nodiscard]] const phost_count_part* find(int32_t cpu, int32_t tid);

 private:
  void add(int32_t id, const std::string& name);

  uint32_t division_;
  std::string sysfs_;
  std::map<std::string, phost_count_part> by_name_;
  std::map<int32_t, const phost_count_part*> by_id_;
};

}  // namespace phost::perf
