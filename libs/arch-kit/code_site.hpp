// Reading the code at a site, and describing its frame.
#pragma once

#include <phost/draft/frame_model.h>

#include <optional>
#include <phost/cxx/reader.hpp>

namespace phost::arch {

inline bool is_return(const phost_code_site& site) { return (site.flags & PHOST_SITE_RETURN) != 0; }

// Whether the site may be where the kernel reports a trampoline's syscall, just past its end. With
// CFI outside the vdso, it is rather the start of the next function.
inline bool may_end_trampoline(const phost_code_site& site) {
  return !is_return(site) &&
         (site.flags & (PHOST_SITE_VDSO | PHOST_SITE_EH_FRAME)) != PHOST_SITE_EH_FRAME;
}

// A number of 1, 2, 4 or 8 bytes, unless the file ends first or is missing.
inline std::optional<uint64_t> number_at(const phost_code_site& site, uint64_t position,
                                         uint32_t width, bool big_endian) {
  uint8_t bytes[sizeof(uint64_t)];
  if (site.read(&site, position, bytes, width) != width) {
    return std::nullopt;
  }
  return Reader(bytes, {.big_endian = big_endian}).number(width);
}

// Says that the return address is still in the link register, and that the function has changed
// no callee-saved register.
inline void describe_leaf(const phost_frame_model& model, uint32_t stack_pointer,
                          int32_t frame_size, phost_frame_rule& rule) {
  rule.kind = PHOST_RULE_CALLED;
  rule.cfa_register = stack_pointer;
  rule.cfa_offset = frame_size + model.cfa_bias;
  rule.pc_in_register = 1;
  rule.pc = static_cast<int32_t>(model.return_column);
  rule.kept = model.callee_saved;
}

}  // namespace phost::arch
