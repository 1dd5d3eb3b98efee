// Turns the ring's records into events.
#pragma once

#include <array>

#include "blocked_calls.hpp"
#include "programs.hpp"
#include "ring.hpp"
#include "stack_pieces.hpp"
#include "totals_reader.hpp"

namespace phost::bpf {

class Source {
 public:
  Source(const phost_host& host, const phost_source_request& request, phost_source_info& info);

  static int32_t accepts(const phost_sample_request* request);
  void read(uint32_t wait_ms, phost_batch& batch);
  void stop();

 private:
  static constexpr size_t batch_capacity = 256;

  struct Slot {
    phost_event event;
    union {
      phost_sample sample;
      phost_lost lost;
    };
  };

  Slot& add_event(uint32_t kind);
  void add_record(Bytes bytes);
  void add_sample(Slot& slot, const sample& taken, phost_stack_sample& stack) const;
  void add_losses(uint64_t total);
  void tell_of_gaps() const;

  const phost_host& host_;
  const phost_source_request& request_;
  Programs programs_;
  Ring ring_;
  StackPieces pieces_;
  TotalsReader totals_;
  BlockedCalls blocked_;
  std::array<Slot, batch_capacity> slots_{};
  std::array<const phost_event*, batch_capacity> events_{};
  size_t count_ = 0;
  uint64_t latest_ns_ = 0;
  uint64_t lost_ = 0;
  bool stopped_ = false;
};

}  // namespace phost::bpf
