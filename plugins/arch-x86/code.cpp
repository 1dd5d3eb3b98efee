#include "code.hpp"

#if PHOST_DECODES_X86
#include <Zydis/Zydis.h>
#endif

#include <algorithm>

#include "registers.hpp"

namespace phost::x86 {
#if PHOST_DECODES_X86
namespace {

using Operand = ZydisDecodedOperand;

ZydisMachineMode machine_mode(const Mode& mode) {
  return mode.word == 8 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32;
}

// The DWARF number of a general register of full width.
uint8_t number_of(ZydisRegister name, const Mode& mode) {
  using namespace dwarf64;
  constexpr uint8_t by_encoding[] = {rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi,
                                     r8,  r9,  r10, r11, r12, r13, r14, r15};
  const unsigned index = name - (mode.word == 8 ? ZYDIS_REGISTER_RAX : ZYDIS_REGISTER_EAX);
  if (index >= mode.word * 2U) {
    return Instruction::none;
  }
  return mode.word == 8 ? by_encoding[index] : index;
}

uint8_t whole_register(const Operand& operand, const Mode& mode) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER ? number_of(operand.reg.value, mode)
                                                     : Instruction::none;
}

uint8_t enclosing_register(const Operand& operand, const Mode& mode) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER
             ? number_of(ZydisRegisterGetLargestEnclosing(machine_mode(mode), operand.reg.value),
                         mode)
             : Instruction::none;
}

bool is_unindexed(const Operand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.index == ZYDIS_REGISTER_NONE;
}

uint8_t base_register(const Operand& operand, const Mode& mode) {
  return is_unindexed(operand) ? number_of(operand.mem.base, mode) : Instruction::none;
}

// Position-independent i386 code reaches its GOT through ebx.
bool is_table_entry(const Operand& operand) {
  return is_unindexed(operand) &&
         (operand.mem.base == ZYDIS_REGISTER_RIP || operand.mem.base == ZYDIS_REGISTER_NONE ||
          operand.mem.base == ZYDIS_REGISTER_EBX);
}

Instruction classify_move(const Operand& to, const Operand& from, const Mode& mode) {
  if (from.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    return {.kind = Instruction::constant,
            .target = enclosing_register(to, mode),
            .amount = from.imm.value.s};
  }
  if (from.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    return {.kind = Instruction::load,
            .target = whole_register(to, mode),
            .source = base_register(from, mode),
            .amount = from.mem.disp.value};
  }
  if (to.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    return {.kind = Instruction::store,
            .target = base_register(to, mode),
            .source = whole_register(from, mode),
            .amount = to.mem.disp.value};
  }
  return {Instruction::move, whole_register(to, mode), whole_register(from, mode)};
}

Instruction classify(const ZydisDecodedInstruction& decoded, const Operand& first,
                     const Operand& second, const Mode& mode) {
  const uint8_t target = whole_register(first, mode);
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD2:
      return {Instruction::stop};
    case ZYDIS_MNEMONIC_NOP:
      return {Instruction::padding};
    case ZYDIS_MNEMONIC_MOV:
      return classify_move(first, second, mode);
    case ZYDIS_MNEMONIC_LEA:
      return {.kind = Instruction::move,
              .target = target,
              .source = base_register(second, mode),
              .amount = second.mem.disp.value};
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
      if (second.type != ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        return {Instruction::other};
      }
      return {.kind = Instruction::move,
              .target = target,
              .source = target,
              .amount = second.imm.value.s * (decoded.mnemonic == ZYDIS_MNEMONIC_ADD ? 1 : -1)};
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_PUSHFD:
    case ZYDIS_MNEMONIC_PUSHFQ:
      return {.kind = Instruction::push,
              .source = decoded.operand_count_visible != 0 ? target : Instruction::none};
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_POPFD:
    case ZYDIS_MNEMONIC_POPFQ:
      return {Instruction::pop, decoded.operand_count_visible != 0 ? target : Instruction::none};
    case ZYDIS_MNEMONIC_LEAVE:
      return {Instruction::leave};
    case ZYDIS_MNEMONIC_CALL:
      return {.kind = Instruction::call, .source = target};
    case ZYDIS_MNEMONIC_JMP:
      return {Instruction::jump};
    case ZYDIS_MNEMONIC_RET:
      return {Instruction::ret};
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_INT:
      return {Instruction::syscall};
    default:
      return {decoded.meta.category == ZYDIS_CATEGORY_COND_BR ? Instruction::branch
                                                              : Instruction::other};
  }
}

}  // namespace

Instruction decode(std::span<const uint8_t> bytes, uint64_t position, const Mode& mode) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, machine_mode(mode),
                   mode.word == 8 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  ZydisDecodedInstruction decoded;
  Operand operands[ZYDIS_MAX_OPERAND_COUNT];
  if (!ZYAN_SUCCESS(
          ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &decoded, operands))) {
    return {};
  }
  const Operand& first = operands[0];
  Instruction instruction = classify(decoded, first, operands[1], mode);
  instruction.next = position + decoded.length;
  instruction.through_table = is_table_entry(first);
  if (first.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && first.imm.is_relative != 0) {
    instruction.destination = instruction.next + first.imm.value.u;
  }
  for (unsigned i = 0; i < decoded.operand_count; ++i) {
    const uint8_t number = enclosing_register(operands[i], mode);
    if (number != Instruction::none && (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)) {
      instruction.written |= 1U << number;
    }
  }
  return instruction;
}
#else
Instruction decode(std::span<const uint8_t> /*bytes*/, uint64_t /*position*/,
                   const Mode& /*mode*/) {
  return {};
}
#endif

Instruction Code::decode(uint64_t position) const {
  uint8_t bytes[15];  // the longest that an instruction may be
  return x86::decode({bytes, site_.read(&site_, position, bytes, sizeof bytes)}, position, mode_);
}

bool matches(std::span<const uint8_t> bytes, std::string_view pattern) {
  return bytes.size() >= pattern.size() &&
         std::equal(pattern.begin(), pattern.end(), bytes.begin(), [](char wanted, uint8_t byte) {
           return wanted == '?' || static_cast<uint8_t>(wanted) == byte;
         });
}

bool Code::has(uint64_t position, std::string_view pattern) const {
  uint8_t bytes[32];
  return matches({bytes, site_.read(&site_, position, bytes, sizeof bytes)}, pattern);
}

Instruction Code::preceding_call() const {
  // Prefixes do not change where a call ends, so only the lengths without them are tried.
  for (const unsigned length : {5, 2, 3, 6, 4, 7}) {
    const Instruction instruction = decode(site_.position - length);
    if (instruction.kind == Instruction::call && instruction.next == site_.position) {
      return instruction;
    }
  }
  return {};
}

}  // namespace phost::x86
