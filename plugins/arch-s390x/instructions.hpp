// The few instructions that unwinding must know.
#pragma once

#include "arch-kit/code_site.hpp"

namespace phost::s390x {

// The first two bytes of an instruction hold its opcode, and its length in their top two bits.
inline uint16_t halfword(const phost_code_site& site, uint64_t position) {
  return arch::number_at(site, position, 2, true).value_or(0);
}
constexpr unsigned length_of(uint16_t start) { return start < 0x4000 ? 2 : start < 0xc000 ? 4 : 6; }

// basr, bas, bras and brasl.
constexpr bool is_call(uint16_t start) {
  return (start >> 8 == 0x0d && (start & 0xf) != 0) || start >> 8 == 0x4d ||
         (start & 0xff0f) == 0xa705 || (start & 0xff0f) == 0xc005;
}
// br, j and jg.
constexpr bool is_jump(uint16_t start) {
  return (start > 0x07f0 && start <= 0x07ff) || start == 0xa7f4 || start == 0xc0f4;
}
// A branch through r14 on any condition.
constexpr bool may_return(uint16_t start) { return (start & 0xff0f) == 0x070e; }

}  // namespace phost::s390x
