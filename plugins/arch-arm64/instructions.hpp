// The few A64 instructions that unwinding must know. All are little-endian words.
#pragma once

#include <cstdint>

namespace phost::arm64 {

struct Pattern {
  [[nodiscard]] constexpr bool operator()(uint32_t word) const { return (word & mask) == bits; }

  uint32_t bits;
  uint32_t mask = UINT32_MAX;
};

constexpr Pattern bl{0x94000000, 0xfc000000};
constexpr Pattern blr{0xd63f0000, 0xfefff000};  // with or without authentication
constexpr Pattern b{0x14000000, 0xfc000000};
constexpr Pattern br_x16_or_x17{0xd61f0200, 0xffffffdf};
constexpr Pattern ret{0xd65f03c0};
constexpr Pattern any_register_branch{0xd6000000, 0xfe000000};
constexpr Pattern any_branch_or_system{0x14000000, 0x1c000000};
constexpr Pattern bti_c{0xd503245f};
constexpr Pattern sign_lr{0xd503233f, 0xffffffbf};  // paciasp or pacibsp
constexpr Pattern nop{0xd503201f};
constexpr Pattern mov_x0_x19{0xaa1303e0};
constexpr Pattern cbnz_x0{0xb5000000, 0xff00001f};
constexpr Pattern svc{0xd4000001};
constexpr Pattern mov_x8_sigreturn{0xd2801168};
constexpr Pattern push_with_lr{0xa9a07be0, 0xffe07fe0};  // stp xN, x30, [sp, #-N]!
constexpr Pattern mov_fp_sp{0x910003fd};
constexpr Pattern add_or_sub_to_sp{0x9100001f, 0xbf80001f};
constexpr Pattern access_by_sp{0x080003e0, 0x0a0003e0};  // any load or store
constexpr Pattern adrp_x16{0x90000010, 0x9f00001f};
constexpr Pattern ldr_x17_by_x16{0xf9400211, 0xffc003ff};

constexpr uint32_t field(uint32_t word, unsigned lowest, unsigned width) {
  return word >> lowest & ((1U << width) - 1);
}
constexpr int64_t signed_field(uint32_t word, unsigned lowest, unsigned width) {
  return static_cast<int32_t>(word << (32 - lowest - width)) >> (32 - width);
}

}  // namespace phost::arm64
