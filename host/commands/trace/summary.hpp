// Calls, errors and latencies by thread and syscall.
#pragma once

#include <map>

#include "commands/trace/latencies.hpp"
#include "commands/trace/trace_view.hpp"
#include "text/buffer.hpp"

namespace phost {

struct SummaryOptions {
  bool by_thread = true;
  bool errno_counts = false;
  uint32_t most_rows = 0;  // or 0
};

class Summary final : public TraceView {
 public:
  Summary(Catalogs& catalogs, SummaryOptions options) : catalogs_(catalogs), options_(options) {}

  void call(const TracedCall& call) override;
  void event(const Event& event) override;

  void put_text(TextBuffer& out) const;
  void put_json(TextBuffer& out) const;

 private:
  struct Row {
    std::string syscall;
    Latencies latencies;
    uint64_t failures = 0;
    std::map<uint32_t, uint64_t> errors;
  };
  struct Group {
    int32_t pid = 0;
    int32_t tid = 0;
    std::string comm;
    uint64_t named_ns = 0;
    uint64_t events = 0;  // as perf counts them: a call is two
    uint64_t major_faults = 0;
    uint64_t minor_faults = 0;
    std::map<std::pair<const phost_abi*, uint32_t>, Row> rows;

    [[nodiscard]] std::vector<const Row*> slowest_first(uint32_t most) const;
  };

  Group& group_of(const Event& event);
  Row& count(const Event& thread, const phost_abi& abi, uint32_t number, uint32_t error,
             uint64_t calls);
  [[nodiscard]] std::vector<const Group*> busiest_last() const;
  void put_heading(TextBuffer& out, const Group& group) const;
  void put_row(TextBuffer& out, const Row& row) const;

  Catalogs& catalogs_;
  SummaryOptions options_;
  std::map<int32_t, Group> groups_;
  uint64_t events_ = 0;
};

}  // namespace phost
