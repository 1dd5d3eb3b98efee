// The kernel's function tracers as a source.
#pragma once

#include "control/session.hpp"
#include "reading/cpu_buffer.hpp"
#include "reading/record_decoder.hpp"

namespace phost::ftrace {

// It has no descriptor to wait on: a wake-up would cost an interrupt that shows in the trace.
class Source {
 public:
  Source(const phost_host& host, const phost_source_request& request, phost_source_info& info);

  void read(uint32_t wait_ms, phost_batch& batch);
  void stop();

 private:
  static constexpr size_t batch_capacity = 256;

  void start_round();
  void take_records(CpuBuffer& buffer, uint64_t until_ns);
  void add_loss(const CpuBuffer& buffer, uint64_t count);
  void add(const CpuBuffer& buffer);
  [[nodiscard]] bool has_room() const { return events_.size() < batch_capacity; }

  Session session_;
  RecordDecoder decoder_;
  std::vector<CpuBuffer> buffers_;
  // A round merges the records before `round_end_ns_`. These have some left, as a heap by time.
  std::vector<CpuBuffer*> round_;
  uint64_t round_end_ns_ = 0;
  uint64_t latest_ns_ = 0;        // no later event is given an earlier time
  uint64_t to_monotonic_ns_ = 0;  // from the buffers' clock, which those two go by
  uint64_t round_interval_ns_ = 0;
  uint64_t next_round_ns_ = 0;
  bool stopped_ = false;
  bool last_round_ = false;
  std::vector<Slot> slots_;
  std::vector<const phost_event*> events_;
};

}  // namespace phost::ftrace
