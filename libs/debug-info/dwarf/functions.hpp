// The functions of one compilation unit, and the calls that were inlined into them.
#pragma once

#include <elfutils/libdw.h>

#include <deque>

#include "debug-info/address_index.hpp"

namespace phost::symbols {

// Of a function or an inlined call: perhaps mangled, or null.
const char* name_of(Dwarf_Die& entry);

// A function, or one inlined call.
struct Scope {
  const Scope* caller;  // null for the function itself
  const char* name;     // perhaps mangled, or null
  uint32_t call_file;
  uint32_t call_line;
};

// Reads the list of functions at once, and the calls in a scope when an address first falls in it.
class Functions {
 public:
  // `split_base` is the skeleton's base address if the unit is a split one, and otherwise 0.
  Functions(Dwarf_Die unit, uint64_t split_base);

  struct Match {
    const Scope* innermost = nullptr;  // null if no function holds the address
    uint64_t start = 0;                // of the piece of the function that does
  };
  // The scopes are valid until the next call.
  Match find(uint64_t address);

 private:
  struct Node {
    Dwarf_Die entry;
    bool opened = false;
    Scope scope{};
    uint32_t first_call = 0;  // its part of `calls_`
    uint32_t call_count = 0;
  };
  struct Call {
    uint64_t start;
    uint64_t end;
    Node* node;
  };

  void index(bool thorough);
  void collect_functions(Dwarf_Die& parent, int depth);
  void collect_calls(Dwarf_Die& parent, int depth);
  void open(Node& node, const Scope* caller);

  Dwarf_Die unit_;
  uint64_t split_base_;
  bool thorough_ = false;
  std::deque<Node> nodes_;
  std::vector<Call> calls_;
  AddressIndex<Node*> index_;
};

}  // namespace phost::symbols
