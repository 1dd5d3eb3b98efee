// A list of kernel symbols in the format of /proc/kallsyms.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "debug-info/address_index.hpp"

namespace phost::symbols {

class Kallsyms {
 public:
  struct Symbol {
    std::string_view name;
    std::string_view module;  // such as "[ext4]" or "[bpf]"; empty in the kernel itself
    char type;

    [[nodiscard]] bool starts_code() const;
  };
  struct Line {
    uint64_t address;
    Symbol symbol;
  };
  using Entry = AddressIndex<Symbol>::Entry;

  // Code and data, by address. Symbols whose address is hidden are left out.
  static std::vector<Line> parse(std::string_view text);

  explicit Kallsyms(std::string text);
  Kallsyms(const Kallsyms&) = delete;
  Kallsyms& operator=(const Kallsyms&) = delete;

  // True also if the kernel showed every address as 0.
  [[nodiscard]] bool empty() const { return functions_.entries().empty(); }
  [[nodiscard]] const Entry* find(uint64_t address) const;
  // Of a symbol in the kernel's own text.
  [[nodiscard]] std::optional<uint64_t> address_of(std::string_view name) const;

 private:
  std::string text_;
  AddressIndex<Symbol> functions_;
};

}  // namespace phost::symbols
