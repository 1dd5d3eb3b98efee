// One processor's part of the kernel's trace buffer, read a page at a time.
#pragma once

#include <memory>
#include <phost/cxx/reader.hpp>
#include <vector>

#include "control/folder.hpp"

struct kbuffer;

namespace phost::ftrace {

class CpuBuffer {
 public:
  CpuBuffer(const Folder& tracer, int32_t cpu, size_t page_bytes);

  // Whether there is a current record, after asking the kernel if need be.
  bool has_record() { return record_ != nullptr || load_page(); }
  // Of the current record, until `advance`.
  [[nodiscard]] uint64_t time_ns() const { return time_ns_; }
  [[nodiscard]] Bytes record() const;
  void advance();

  // True once for each gap just before the current record.
  bool take_gap() { return std::exchange(gap_, false); }
  // How many records the kernel has dropped since the last call.
  uint64_t take_dropped();

  // By the clock of the records, to the microsecond.
  [[nodiscard]] uint64_t now_ns() const;
  [[nodiscard]] int32_t cpu() const { return cpu_; }

 private:
  bool load_page();
  [[nodiscard]] std::string statistics() const;

  const Folder* tracer_;
  int32_t cpu_;
  Descriptor pipe_;
  std::vector<uint8_t> page_;
  std::unique_ptr<kbuffer, void (*)(kbuffer*)> parser_;
  const void* record_ = nullptr;
  unsigned long long time_ns_ = 0;
  bool gap_ = false;
  uint64_t dropped_ = 0;
};

}  // namespace phost::ftrace
