// Running capture rules from outside the kernel, on a thread that is stopped or blocked.
#pragma once

#include <phost/draft/source.h>

#include <algorithm>
#include <phost/cxx/reader.hpp>

#include "sockets.hpp"

namespace phost::tracing {

struct Syscall {
  const phost_abi* abi;
  const phost_syscall_plan* plan;  // null if it is not wanted
  phost_syscall_entry entry;
};

inline bool applies(const phost_syscall_plan& plan, const uint64_t* arguments) {
  return std::ranges::all_of(plan.selectors, [arguments](const phost_selector& selector) {
    return (arguments[selector.argument] & selector.mask) == selector.value;
  });
}

class Capturer {
 public:
  // At entry without a result, and at exit with one. `payload` has room for
  // PHOST_MAX_CAPTURE_TOTAL bytes. Returns how many it used.
  size_t capture(Tracee& tracee, const Syscall& call, std::optional<int64_t> result,
                 uint8_t* payload);

 private:
  // Each fills in the bytes, length and flags of a capture, and returns whether there is one.
  bool copy_bytes(phost_capture& header, std::span<uint8_t> space, uint64_t wanted) const;
  bool copy_terminated(phost_capture& header, std::span<uint8_t> space, size_t unit) const;
  bool describe_descriptor(phost_capture& header, std::span<uint8_t> space);

  void apply(const phost_capture_rule& rule, Bytes element);
  void apply_to_elements(const phost_capture_rule& rule, size_t start, size_t end);
  [[nodiscard]] std::optional<uint64_t> value_of(phost_operand operand, Bytes element) const;

  Sockets sockets_;
  // The capture in progress.
  Tracee* tracee_ = nullptr;
  const Syscall* call_ = nullptr;
  int64_t result_ = 0;
  uint8_t* payload_ = nullptr;
  size_t used_ = 0;
};

}  // namespace phost::tracing
