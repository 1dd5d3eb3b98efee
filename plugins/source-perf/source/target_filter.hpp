// Dropping what the kernel could not be told to leave out.
#pragma once

#include <phost/draft/event.h>
#include <phost/draft/target.h>

#include <set>
#include <unordered_map>
#include <vector>

namespace phost::perf {

class TargetFilter {
 public:
  // With `follow_members`, it learns from changes to processes whose probe hits are the target's.
  TargetFilter(const phost_target& target, bool follow_members);

  // Takes the threads that exist now as members. Call it once changes are being reported.
  void add_running_threads();
  void follow(const phost_event& change);
  // For a sample or a switch.
  [[nodiscard]] bool admits(const phost_event& event) const;

 private:
  [[nodiscard]] bool is_member(int32_t pid, int32_t tid) const;

  const phost_target& target_;
  bool follows_;
  std::unordered_map<int32_t, std::set<int32_t>> members_;  // threads by process
};

}  // namespace phost::perf
