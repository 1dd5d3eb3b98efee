// Writing PERF_RECORD_SAMPLE.
#pragma once

#include <array>

#include "side_records.hpp"

namespace phost::file {

struct Unwound {
  std::span<const phost_frame> frames;
  uint32_t end;
};

class SampleRecords {
 public:
  SampleRecords(ByteWriter& out, SideRecords& side, const phost_recorder_options& options)
      : out_(out), side_(side), options_(options) {}

  // `raw` is the tracepoint's payload. The trailer gains what perf's fields cannot say.
  void write(const StoredEvent& stored, const phost_event& event, const phost_sample& sample,
             Bytes raw, Unwound stack, Trailer& trailer);

 private:
  // For each of perf's register slots: the DWARF number, or one of these.
  static constexpr uint8_t pc_slot = 0xfe;
  static constexpr uint8_t unused_slot = 0xff;
  using Slots = std::vector<uint8_t>;

  void put_chain(const StoredEvent& stored, const phost_event& event, const phost_sample& sample,
                 Unwound stack, Trailer& trailer);
  void put_raw(const StoredEvent& stored, Bytes raw);
  void put_branches(const StoredEvent& stored, const phost_stack_sample& stack);
  void put_user_state(const StoredEvent& stored, const phost_abi& abi,
                      const phost_stack_sample& stack, Trailer& trailer);
  const Slots& slots_of(const phost_abi& abi, uint64_t mask);

  ByteWriter& out_;
  SideRecords& side_;
  const phost_recorder_options& options_;
  ByteWriter record_;
  std::vector<uint64_t> kernel_chain_;
  std::vector<uint64_t> user_chain_;
  std::vector<uint8_t> user_flags_;
  std::map<const phost_abi*, Slots> slots_;
};

}  // namespace phost::file
