// The kernel's syscall counts, as events.
#pragma once

#include <phost/draft/source.h>

#include <optional>
#include <vector>

#include "bpf/shared.h"

namespace phost::bpf {

class TotalsReader {
 public:
  TotalsReader(int map_fd, const phost_abi& abi) : map_fd_(map_fd), abi_(abi) {}

  // The map's next entry, valid until the next call, or null after the last.
  const phost_event* next(uint64_t time_ns);

 private:
  int map_fd_;
  const phost_abi& abi_;
  std::optional<totals_key> key_;
  phost_event event_{};
  phost_syscall_totals detail_{};
  std::vector<phost_latency_bucket> buckets_;
};

}  // namespace phost::bpf
