// How to get from a frame to its caller.
#pragma once

#include "expression.hpp"

namespace phost::unwind {

struct Rule {
  enum Origin : uint8_t {
    nowhere,    // nothing describes this code
    no_object,  // its file is missing or corrupt
    switched,   // it has left its caller's stack
    eh_frame,
    debug_frame,
    landmark,  // the architecture knows the code on sight
    inferred,  // from the instructions
    record,    // from the frame pointer
  };
  // A register whose caller's value is at an offset from the CFA.
  struct Slot {
    uint8_t number;
    int32_t offset;
    auto operator<=>(const Slot&) const = default;
  };
  struct Computed {
    uint8_t number;
    Expression value;
    auto operator<=>(const Computed&) const = default;
  };

  [[nodiscard]] bool is_known() const { return origin >= eh_frame; }
  [[nodiscard]] bool is_guess() const { return origin >= inferred; }
  [[nodiscard]] const Slot* slot_of(unsigned number) const;
  // Derives the members that the fast path reads.
  void finish();

  auto operator<=>(const Rule&) const = default;

  Origin origin = nowhere;
  bool outermost = false;
  bool signal = false;  // its caller was interrupted, and made no call
  // False if the address is a return address that no call precedes.
  bool after_call = true;
  uint8_t cfa_register = 0;
  int32_t cfa_offset = 0;

  // Plain rules come from CFI and need only `slots`, which start with the return address's and
  // span `extent` bytes from `lowest`.
  bool plain = false;
  int32_t lowest = 0;
  uint32_t extent = 0;
  uint64_t loaded = 0;  // the registers of `slots`

  uint64_t kept = 0;  // the registers that the frame leaves alone
  std::vector<Slot> slots;
  Expression cfa;  // replaces the register and the offset, unless it is empty
  std::vector<Computed> computed;
};

Rule rule_from(const phost_frame_rule& given, Rule::Origin origin);

// Follows the frame pointer. Not known if the ABI has no frame records.
Rule record_rule(const phost_frame_model& model);

// Where the frame's CFA is.
Evaluation frame_address(const Rule& rule, const phost_abi& abi, const Registers& registers,
                         const StackCopy& stack);

// Turns a frame's registers into its caller's. Returns PHOST_STACK_NONE, or why it cannot.
uint32_t apply(const Rule& rule, const phost_abi& abi, const StackCopy& stack,
               Registers& registers);

}  // namespace phost::unwind
