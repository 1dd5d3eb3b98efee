// Narrowing the search for a name to a few units, without parsing any.
#pragma once

#include <debug-info/dwarf/debug_info.hpp>
#include <set>

namespace phost::probe {

// Finds by their bytes the offsets in .debug_info at which something may stand.
class Mentions {
 public:
  // Starts with where a name is spelled out or pointed to.
  Mentions(const symbols::DebugInfo& info, std::string_view name);

  // Whether a copy of a function may lie in another unit than the entry that names it, as after
  // link-time optimisation or dwz.
  [[nodiscard]] bool units_share() const { return units_share_; }
  // Adds what refers from other units to the entry at an offset. False if that is no news.
  bool add_references(uint64_t offset);
  [[nodiscard]] bool can_tell() const { return searches_left_ >= 0; }
  // Always true if the bytes cannot tell.
  [[nodiscard]] bool any_within(uint64_t start, uint64_t end) const;

  // The same for the entry's own unit, which refers to it by its offset there.
  [[nodiscard]] bool can_tell_in_units() const { return can_tell() && !has_short_references_; }
  bool add_references_in_unit(uint64_t offset, uint64_t unit_start, uint64_t unit_end);

 private:
  void search(uint32_t number, uint64_t start, uint64_t end);
  void add_number(uint32_t number);

  const symbols::DebugInfo& info_;
  bool units_share_;
  int searches_left_ = 12;  // more would take longer than reading every unit
  std::set<uint64_t> referents_;
  std::set<uint64_t> unit_referents_;
  bool has_short_references_ = false;
  std::set<uint64_t> offsets_;
};

}  // namespace phost::probe
