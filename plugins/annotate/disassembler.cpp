#include "disassembler.hpp"

#include <capstone.h>
#include <fmt/core.h>

#include <charconv>

namespace phost::annotate {

struct Disassembler::Machine {
  uint16_t elf_machine;
  cs_arch arch;
  cs_mode mode;
  // An instruction's length by the top two bits of its first byte, where those settle it.
  uint8_t lengths[4];
  // How the names of direct branches start, where capstone does not put them all in a group.
  std::string_view branches[2];
};

const Disassembler::Machine& Disassembler::machine_of(const elf::File& file) {
  static constexpr Machine machines[] = {
      {EM_X86_64, CS_ARCH_X86, CS_MODE_64},
      {EM_386, CS_ARCH_X86, CS_MODE_32},
      {EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM, {4, 4, 4, 4}},
      {EM_S390, CS_ARCH_SYSZ, CS_MODE_BIG_ENDIAN, {2, 4, 4, 6}, {"bras", "j"}},
  };
  for (const Machine& machine : machines) {
    if (machine.elf_machine == file.header().e_machine) {
      return machine;
    }
  }
  throw Error(PHOST_UNSUPPORTED,
              fmt::format("there is no disassembler for ELF machine {}", file.header().e_machine));
}

Disassembler::Disassembler(const elf::File& file, bool intel_syntax) : machine_(machine_of(file)) {
  if (const cs_err failure = cs_open(machine_.arch, machine_.mode, &handle_);
      failure != CS_ERR_OK) {
    throw Error(PHOST_UNSUPPORTED, fmt::format("capstone: {}", cs_strerror(failure)));
  }
  cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
  if (machine_.arch == CS_ARCH_X86 && !intel_syntax) {
    cs_option(handle_, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
  }
  instruction_ = cs_malloc(handle_);
}

Disassembler::~Disassembler() {
  cs_free(instruction_, 1);
  cs_close(&handle_);
}

Decoded Disassembler::decode(std::span<const uint8_t> code, uint64_t address) {
  const uint8_t* bytes = code.data();
  size_t size = code.size();
  if (!cs_disasm_iter(handle_, &bytes, &size, &address, instruction_)) {
    return {machine_.lengths[code.front() >> 6]};
  }
  return {instruction_->size,
          instruction_->op_str[0] == '\0'
              ? instruction_->mnemonic
              : fmt::format("{:<6} {}", instruction_->mnemonic, instruction_->op_str),
          target()};
}

// On every architecture it is the last operand, and a bare number.
std::optional<uint64_t> Disassembler::target() const {
  bool branches = false;
  for (const unsigned group : {CS_GRP_JUMP, CS_GRP_CALL, CS_GRP_BRANCH_RELATIVE}) {
    branches |= cs_insn_group(handle_, instruction_, group);
  }
  for (const std::string_view start : machine_.branches) {
    branches |= !start.empty() && std::string_view(instruction_->mnemonic).starts_with(start);
  }
  std::string_view operand = instruction_->op_str;
  operand.remove_prefix(operand.find_last_of(" #") + 1);
  uint64_t address = 0;
  if (branches && operand.starts_with("0x") &&
      std::from_chars(operand.begin() + 2, operand.end(), address, 16).ptr == operand.end()) {
    return address;
  }
  return std::nullopt;
}

}  // namespace phost::annotate
