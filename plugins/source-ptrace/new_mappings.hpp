// Finding the executable mappings that the host has not heard of yet.
#pragma once

#include <map>
#include <procfs/mappings.hpp>
#include <unordered_map>

#include "plans.hpp"
#include "thread-capture/capturer.hpp"

namespace phost::tracing {

// Each mapping is given once. The host hears of no unmapping, so neither does this.
class NewMappings {
 public:
  std::vector<procfs::Mapping> all_new(const Tracee& tracee);
  // Those that a call has made, as it returns.
  std::vector<procfs::Mapping> after_call(const Tracee& tracee, Role role, const Syscall& call,
                                          int64_t result);
  void forget(int32_t pid) { processes_.erase(pid); }

 private:
  using Known = std::map<uint64_t, phost_mapped>;  // by their ends; they do not overlap

  std::vector<procfs::Mapping> keep_new(int32_t pid, std::vector<procfs::Mapping> found);

  std::unordered_map<int32_t, Known> processes_;
};

}  // namespace phost::tracing
