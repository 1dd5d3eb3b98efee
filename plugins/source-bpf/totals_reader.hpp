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

  // The next entry, valid until the next call, or null after the last. Entries come in no order,
  // each with the time and the name that its thread had at its last call.
  const phost_event* next();

 private:
  int map_fd_;
  const phost_abi& abi_;
  std::optional<totals_key> key_;
  phost_event event_{};
  phost_syscall_totals detail_{};
  std::vector<phost_latency_bucket> buckets_;
};

}  // namespace phost::bpf
