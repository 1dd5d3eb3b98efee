// A library of hand-written code, for stacks that are written by hand too.
#pragma once

#include <map>

#include "support/shell.hpp"
#include "support/snapshot.hpp"

namespace phost::test {

class Assembly {
 public:
  // `target` is LLVM's name for an architecture, such as "x86_64". The source may use the macros
  // `begin NAME` and `finish` around a function with CFI.
  Assembly(const std::string& target, const std::string& source);

  // A label's address once mapped.
  uint64_t operator[](const std::string& label) const { return labels_.at(label); }
  // A thread at a label, with the library mapped and `stack` from its stack pointer up.
  [[nodiscard]] Snapshot at(const phost_abi& abi, const std::string& label,
                            const std::vector<uint64_t>& stack) const;

  static constexpr uint64_t sp = 0x7000'0000;

 private:
  Scratch scratch_;
  std::map<std::string, uint64_t> labels_;
  phost_mapping text_{};
};

}  // namespace phost::test
