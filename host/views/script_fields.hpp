// perf script's -F: which fields each kind of event shows.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <span>
#include <string_view>

#include "profile/event_traits.hpp"

namespace phost {

// In the order of their names in script_fields.cpp.
enum class Field : uint8_t {
  comm,
  pid,
  tid,
  cpu,
  time,
  period,
  event,
  trace,
  addr,
  ip,
  sym,
  symoff,
  dso,
  dsoff,
  srcline,
  brstack,
  brstacksym,
  brstackoff
};

class FieldSet {
 public:
  constexpr FieldSet(std::initializer_list<Field> fields = {}) {
    for (const Field field : fields) {
      bits_ |= 1U << static_cast<unsigned>(field);
    }
  }

  [[nodiscard]] bool has(Field field) const { return has_any({field}); }
  [[nodiscard]] bool has_any(FieldSet other) const { return (bits_ & other.bits_) != 0; }
  void add(FieldSet other) { bits_ |= other.bits_; }
  void remove(FieldSet other) { bits_ &= ~other.bits_; }
  auto operator<=>(const FieldSet&) const = default;

 private:
  uint32_t bits_ = 0;
};

constexpr FieldSet branch_fields = {Field::brstack, Field::brstacksym, Field::brstackoff};

class FieldChoice {
 public:
  // One -F: "[FAMILY:]FIELD,...", which replaces the defaults, or the same with a + or a - before
  // each field, which changes them.
  void parse(std::string_view text);
  // Throws if a field was asked for that none of these types has.
  void check(std::span<const phost_event_type* const> types) const;

  // Of any family.
  [[nodiscard]] bool asks_for(FieldSet fields) const;
  // Without those that the samples lack.
  [[nodiscard]] FieldSet fields_of(const EventTraits& traits, bool has_stack) const;

 private:
  struct Changes {
    bool replaces = false;
    FieldSet added;
    FieldSet removed;
  };

  std::array<Changes, 4> families_;  // by EventTraits::Family
};

}  // namespace phost
