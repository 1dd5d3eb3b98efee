// Machine code as text, through capstone.
#pragma once

#include <elf-object/file.hpp>
#include <optional>
#include <span>
#include <string>

struct cs_insn;

namespace phost::annotate {

struct Decoded {
  uint32_t length = 0;             // 0 if not even that is known
  std::string text;                // empty for an instruction that capstone does not know
  std::optional<uint64_t> target;  // of a direct branch or call
};

class Disassembler {
 public:
  // For the architecture that the file's header names. Throws if that is unknown.
  Disassembler(const elf::File& file, bool intel_syntax);
  Disassembler(const Disassembler&) = delete;
  Disassembler& operator=(const Disassembler&) = delete;
  ~Disassembler();

  static constexpr size_t longest = 16;
  // The first instruction of some code, which is not empty.
  Decoded decode(std::span<const uint8_t> code, uint64_t address);

 private:
  struct Machine;
  static const Machine& machine_of(const elf::File& file);
  [[nodiscard]] std::optional<uint64_t> target() const;

  const Machine& machine_;
  size_t handle_ = 0;
  cs_insn* instruction_ = nullptr;
};

}  // namespace phost::annotate
