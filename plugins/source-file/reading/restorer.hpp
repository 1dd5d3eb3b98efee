// Reading back what phost adds to perf.data.
#pragma once

#include <phost/plugin.h>

#include "format/extension.hpp"
#include "perf-records/record_decoder.hpp"

namespace phost::file {

// Each function returns false if the bytes are malformed.
class Restorer {
 public:
  Restorer(const phost_host& host, Encoding encoding) : host_(host), encoding_(encoding) {}

  // What a trailer holds besides the ABI and the stack, in the host's byte order.
  struct Extras {
    Bytes captures;
    int32_t entry_tid;
  };
  bool restore_sample(Bytes trailer, phost_event& event, Extras& extras, perf::EventBuffer& out);

  // Appends the event that a PERF_RECORD_UNTHROTTLE carries, if it carries one.
  bool restore_carried(Bytes record, const perf::RecordDecoder& decoder, perf::EventBuffer& out);

 private:
  void restore_stack_part(extension::Part kind, Reader part, phost_stack_sample& stack,
                          perf::EventBuffer& out);
  void join_memory(phost_stack_sample& stack, perf::EventBuffer& out);
  bool restore_detail(Bytes stored, phost_event& event, perf::EventBuffer& out) const;
  bool restore_captures(Bytes& captures, perf::EventBuffer& out) const;
  const phost_abi* abi_of(uint32_t audit_arch);

  const phost_host& host_;
  Encoding encoding_;
  std::vector<uint8_t> spill_;
  std::vector<phost_memory> memory_;
  Bytes below_;
  Bytes above_;
  uint32_t last_audit_arch_ = 0;
  const phost_abi* last_abi_ = nullptr;
};

}  // namespace phost::file
