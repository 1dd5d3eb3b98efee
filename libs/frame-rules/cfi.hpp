// Call frame information, read by libdw and reduced to rules.
#pragma once

#include <elfutils/libdw.h>

#include "elf-object/file.hpp"
#include "rule.hpp"

namespace phost::unwind {

// One section's CFI. The file outlives it.
class Cfi {
 public:
  // `section` is Rule::eh_frame or Rule::debug_frame. The file need not have it.
  Cfi(const elf::File& file, Rule::Origin section);
  Cfi(const Cfi&) = delete;
  Cfi& operator=(const Cfi&) = delete;
  ~Cfi();

  explicit operator bool() const { return cfi_ != nullptr; }

  // For the instruction at a linked address. Not known if no sound row covers it.
  [[nodiscard]] Rule rule_at(uint64_t address, const phost_abi& abi) const;

 private:
  Rule::Origin section_;
  Dwarf* dwarf_ = nullptr;
  Dwarf_CFI* cfi_ = nullptr;
};

}  // namespace phost::unwind
