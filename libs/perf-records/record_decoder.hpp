// From the kernel's perf_event records to phost's events.
#pragma once

#include <linux/perf_event.h>
#include <phost/arch.h>
#include <phost/stack.h>

#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "event_buffer.hpp"

namespace phost::perf {

// One perf_event_attr, as it was opened, and the type that its samples get.
struct Stream {
  perf_event_attr attr;  // in the host's byte order
  const phost_event_type* type;
};

// From Linux 6.19 on, the kernel can put off taking a sample's user chain until its thread returns
// to user space. It then writes a record of this type, with the cookie that the sample has.
constexpr uint32_t deferred_chain_record = 22;
struct Deferral {
  int32_t tid;
  uint64_t cookie;
  std::span<const uint64_t> user_chain;  // of that record
};

inline perf_event_header read_header(Reader& record) {
  return {.type = record.u32(), .misc = record.u16(), .size = record.u16()};
}

// Decodes the records of a set of streams that share rings or a file. With several streams, a
// record's id must lie at the same place in all, which PERF_SAMPLE_IDENTIFIER ensures.
//
// A `record` is one whole record with its header. Events point into it (paths, raw data, stack
// copies, call chains), so it must stay in place for as long as they are used.
class RecordDecoder {
 public:
  // `abi` is the recording kernel's. Without one, samples get no registers and no stack copy.
  explicit RecordDecoder(const phost_abi* abi = nullptr, Encoding encoding = {})
      : abi_(abi), encoding_(encoding) {}

  // Samples of a stream without a type are dropped.
  const Stream& add_stream(const perf_event_attr& attr, const phost_event_type* type);
  // `id` is what PERF_EVENT_IOC_ID gives for one of the stream's descriptors.
  void add_id(const Stream& stream, uint64_t id);
  void set_abi(const phost_abi* abi) { abi_ = abi; }
  void set_branch_capacity(uint32_t capacity) { branch_capacity_ = capacity; }

  // Null if the record's id is unknown. A record without an id belongs to the first stream.
  [[nodiscard]] const Stream* stream_of(Bytes record) const;
  // Cheap, for ordering records before they are decoded. 0 if the record has no time.
  [[nodiscard]] uint64_t time_of(Bytes record) const;

  // Sets the thread, time and CPU that end a record which is no sample, and returns the bytes
  // between its header and those. Empty if it is too short or its id is unknown.
  Bytes read_identity(Bytes record, phost_event& event) const;

  // Appends the record's events: none for a kind that phost has no use for, and for a sample that
  // reads a group, one for each member that has counted since its last sample. Returns false,
  // having appended nothing, if the record is malformed or its id is unknown.
  // If `deferral` is given, a sample that lacks its user chain sets it and appends nothing either.
  bool decode(Bytes record, EventBuffer& out, std::optional<Deferral>* deferral = nullptr);
  // Empty if it is malformed.
  std::optional<Deferral> read_deferred_chain(Bytes record, EventBuffer& out) const;
  // The bytes of the last decoded sample that follow its user stack field.
  [[nodiscard]] Bytes sample_tail() const { return sample_tail_; }

  // How often the kernel has paused an event, since the last call.
  uint64_t take_throttles() { return std::exchange(throttles_, 0); }

 private:
  struct Counter {
    const Stream* stream;
    uint64_t last_value;
  };

  bool decode_sample(const Stream& stream, uint16_t misc, Reader body, EventBuffer& out,
                     std::optional<Deferral>* deferral);
  void read_user_state(const perf_event_attr& attr, bool in_kernel, Reader& body,
                       phost_event& event, phost_stack_sample& stack, EventBuffer& out) const;
  void add_members(const Stream& stream, Reader values, const phost_event& first, EventBuffer& out);

  const phost_abi* abi_;
  Encoding encoding_;
  uint32_t branch_capacity_ = 0;
  std::deque<Stream> streams_;
  std::unordered_map<uint64_t, Counter> counters_;
  // An inherited counter has one id, but a value for each thread.
  std::map<std::pair<uint64_t, int32_t>, uint64_t> thread_values_;
  Bytes sample_tail_;
  uint64_t throttles_ = 0;
};

}  // namespace phost::perf
