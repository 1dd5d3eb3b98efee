#include "debug-info/dwarf/functions.hpp"

#include <span>

#include "debug-info/dwarf/entries.hpp"
#include "debug-info/names.hpp"

namespace phost::symbols {

// A mangled name holds the namespace and the class. Any other linkage name is an assembler label,
// such as glibc's "__GI_read", and says less than the name in the source.
const char* name_of(Dwarf_Die& entry) {
  const char* linkage = text_of(entry, DW_AT_linkage_name);
  if (linkage == nullptr) {
    linkage = text_of(entry, DW_AT_MIPS_linkage_name);
  }
  if (linkage != nullptr && is_mangled(linkage)) {
    return linkage;
  }
  const char* name = text_of(entry, DW_AT_name);
  return name != nullptr ? name : linkage;
}

Functions::Functions(Dwarf_Die unit, uint64_t split_base) : unit_(unit), split_base_(split_base) {
  index(false);
}

// Nearly every function is a child of its unit or of a namespace. The others, such as lambdas and
// nested functions, take a walk over every entry to find.
void Functions::index(bool thorough) {
  thorough_ = thorough;
  index_ = {};
  nodes_.clear();
  calls_.clear();
  collect_functions(unit_, 0);
  index_.sort();
}

void Functions::collect_functions(Dwarf_Die& parent, int depth) {
  for_each_child(parent, [&](Dwarf_Die& entry) {
    const int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_subprogram &&
        (dwarf_hasattr(&entry, DW_AT_low_pc) != 0 || dwarf_hasattr(&entry, DW_AT_ranges) != 0)) {
      Node* node = &nodes_.emplace_back(Node{entry});
      for_each_range(entry, split_base_,
                     [&](uint64_t start, uint64_t end) { index_.add(start, end, node); });
    }
    if (depth < deepest_entry && (thorough_ || tag == DW_TAG_namespace || tag == DW_TAG_module)) {
      collect_functions(entry, depth + 1);
    }
  });
}

void Functions::collect_calls(Dwarf_Die& parent, int depth) {
  for_each_child(parent, [&](Dwarf_Die& entry) {
    const int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_inlined_subroutine) {
      Node* node = &nodes_.emplace_back(Node{entry});
      for_each_range(entry, split_base_,
                     [&](uint64_t start, uint64_t end) { calls_.push_back({start, end, node}); });
    } else if (is_block(tag) && depth < deepest_entry) {
      collect_calls(entry, depth + 1);
    }
  });
}

void Functions::open(Node& node, const Scope* caller) {
  node.opened = true;
  node.scope = {.caller = caller, .name = name_of(node.entry)};
  if (caller != nullptr) {
    node.scope.call_file = number_of(node.entry, DW_AT_call_file).value_or(UINT32_MAX);
    node.scope.call_line = number_of(node.entry, DW_AT_call_line).value_or(0);
  }
  node.first_call = calls_.size();
  collect_calls(node.entry, 0);
  node.call_count = calls_.size() - node.first_call;
}

Functions::Match Functions::find(uint64_t address) {
  const auto* piece = index_.find(address);
  if (piece == nullptr && !thorough_) {
    index(true);
    piece = index_.find(address);
  }
  if (piece == nullptr) {
    return {};
  }
  const Scope* innermost = nullptr;
  Node* node = piece->value;
  for (int depth = 0; node != nullptr && depth < deepest_entry; ++depth) {
    if (!node->opened) {
      open(*node, innermost);
    }
    innermost = &node->scope;
    const std::span calls = std::span(calls_).subspan(node->first_call, node->call_count);
    const auto call = std::find_if(calls.rbegin(), calls.rend(), [&](const Call& candidate) {
      return address - candidate.start < candidate.end - candidate.start;
    });
    node = call != calls.rend() ? call->node : nullptr;
  }
  return {innermost, piece->start};
}

}  // namespace phost::symbols
