// Reading DWARF's entries through libdw.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>

namespace phost::symbols {

// How deep entries may nest before the file counts as corrupt.
constexpr int deepest_entry = 1000;

// A linker leaves the debug information of code that it discards, at address 0.
inline bool is_discarded(uint64_t start) { return start == 0; }

inline std::optional<uint64_t> number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value) == 0 ? std::optional(value)
                                                                            : std::nullopt;
}

// Its own, or that of the declaration that it refers to. Null if there is none.
inline const char* text_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
}

// The entry that an attribute refers to. The attribute is found as for text_of().
inline std::optional<Dwarf_Die> referent_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die referent;
  return dwarf_formref_die(dwarf_attr_integrate(&entry, name, &attribute), &referent) != nullptr
             ? std::optional(referent)
             : std::nullopt;
}

inline bool is_block(int tag) {
  return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

template <class Visit>
void for_each_child(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

// Calls visit(start, end) for each piece of an entry's code. `split_base` is the base address of a
// split unit, which libdw cannot know without the skeleton.
template <class Visit>
void for_each_range(Dwarf_Die& entry, uint64_t split_base, Visit visit) {
  constexpr ptrdiff_t not_from_a_list = 1;
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
    const uint64_t shift = next != not_from_a_list && base == 0 ? split_base : 0;
    if (start < end && !is_discarded(start + shift)) {
      visit(start + shift, end + shift);
    }
  }
}

}  // namespace phost::symbols
