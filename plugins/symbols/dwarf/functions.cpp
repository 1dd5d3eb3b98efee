#include "dwarf/functions.hpp"

#include "dwarf/entries.hpp"
#include "names.hpp"

namespace phost::symbols {
namespace {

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

void describe(Scope& scope) {
  scope.described = true;
  scope.name = name_of(scope.entry);
  scope.call_file = number_of(scope.entry, DW_AT_call_file).value_or(UINT32_MAX);
  scope.call_line = number_of(scope.entry, DW_AT_call_line).value_or(0);
}

bool is_block(int tag) {
  return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

}  // namespace

Functions::Functions(Dwarf_Die unit, uint64_t split_base) : unit_(unit), split_base_(split_base) {
  index(false);
}

// Nearly every function is a child of its unit or of a namespace. The others, such as lambdas and
// nested functions, take a walk over every entry to find.
void Functions::index(bool thorough) {
  thorough_ = thorough;
  index_ = {};
  functions_.clear();
  calls_.clear();
  collect(unit_, thorough, 0);
  index_.sort();
}

void Functions::collect(Dwarf_Die& parent, bool thorough, int depth) {
  for_each_child(parent, [&](Dwarf_Die& entry) {
    const int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_subprogram &&
        (dwarf_hasattr(&entry, DW_AT_low_pc) != 0 || dwarf_hasattr(&entry, DW_AT_ranges) != 0)) {
      Function* function = &functions_.emplace_back(Function{{entry}});
      for_each_range(entry, split_base_,
                     [&](uint64_t start, uint64_t end) { index_.add(start, end, function); });
    }
    if (depth < deepest_entry && (thorough || tag == DW_TAG_namespace || tag == DW_TAG_module)) {
      collect(entry, thorough, depth + 1);
    }
  });
}

void Functions::expand(Function& function, Dwarf_Die& parent, Scope& caller, int depth) {
  for_each_child(parent, [&](Dwarf_Die& entry) {
    const int tag = dwarf_tag(&entry);
    Scope* scope = &caller;
    if (tag == DW_TAG_inlined_subroutine) {
      scope = &calls_.emplace_back(Scope{entry, &caller});
      for_each_range(entry, split_base_, [&](uint64_t start, uint64_t end) {
        function.inlined.push_back({start, end, scope});
      });
    }
    if (depth < deepest_entry && (tag == DW_TAG_inlined_subroutine || is_block(tag))) {
      expand(function, entry, *scope, depth + 1);
    }
  });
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
  Function& function = *piece->value;
  if (!function.expanded) {
    function.expanded = true;
    expand(function, function.scope.entry, function.scope, 0);
  }
  const auto deepest = std::find_if(
      function.inlined.rbegin(), function.inlined.rend(),
      [&](const Range& range) { return address - range.start < range.end - range.start; });
  Scope* innermost = deepest != function.inlined.rend() ? deepest->scope : &function.scope;
  for (Scope* scope = innermost; scope != nullptr && !scope->described; scope = scope->caller) {
    describe(*scope);
  }
  return {innermost, piece->start};
}

}  // namespace phost::symbols
