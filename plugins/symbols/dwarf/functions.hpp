// The functions of one compilation unit, and the calls that were inlined into them.
#pragma once

#include <elfutils/libdw.h>

#include <deque>

#include "address_index.hpp"

namespace phost::symbols {

// A function, or one inlined call.
struct Scope {
  Dwarf_Die entry;
  Scope* caller = nullptr;  // null for the function itself
  // Set by Functions::find.
  bool described = false;
  const char* name = nullptr;  // perhaps mangled, or null
  uint32_t call_file = 0;
  uint32_t call_line = 0;
};

// Reads the list of functions at once, and the inside of each when it is first asked for.
class Functions {
 public:
  // `split_base` is the skeleton's base address if the unit is a split one, and otherwise 0.
  Functions(Dwarf_Die unit, uint64_t split_base);

  struct Match {
    const Scope* innermost = nullptr;  // null if no function holds the address
    uint64_t start = 0;                // of the piece of the function that does
  };
  Match find(uint64_t address);

 private:
  struct Range {
    uint64_t start;
    uint64_t end;
    Scope* scope;
  };
  struct Function {
    Scope scope;
    bool expanded = false;
    std::vector<Range> inlined;  // callers come before their callees
  };

  void index(bool thorough);
  void collect(Dwarf_Die& parent, bool thorough, int depth);
  void expand(Function& function, Dwarf_Die& parent, Scope& caller, int depth);

  Dwarf_Die unit_;
  uint64_t split_base_;
  bool thorough_ = false;
  std::deque<Function> functions_;
  std::deque<Scope> calls_;
  AddressIndex<Function*> index_;
};

}  // namespace phost::symbols
