#include "planner.hpp"

namespace phost::beauty {

using From = Operand::From;

Place Place::at(const Operand& operand) const {
  Place place = *this;
  if (operand.from != From::self) {
    place.source = operand;
  }
  if (operand.from == From::field) {
    place.source.offset += record_offset;
  } else if (operand.from == From::result) {
    place.when = PHOST_AT_EXIT;
  }
  return place;
}

phost_operand Place::operand() const {
  const auto width = static_cast<uint8_t>(source.size);
  const auto value = static_cast<uint16_t>(source.offset);
  switch (source.from) {
    case From::argument:
      return {PHOST_FROM_ARGUMENT, width, value};
    case From::result:
      return {PHOST_FROM_RESULT, width};
    case From::field:
      return {PHOST_FROM_FIELD, width, value};
    default:
      return {PHOST_FROM_CONSTANT, 0, value};
  }
}

Origin Place::target(uint8_t kind, uint32_t cap) const {
  return {{.kind = kind, .address = operand(), .cap = std::min<uint32_t>(cap, PHOST_MAX_CAPTURE)},
          source.from == From::field ? origin : nullptr};
}

uint8_t Planner::add(const Origin& origin, uint8_t when) {
  phost_capture_rule rule = origin.rule;
  rule.when = when;
  if (origin.parent != nullptr) {
    rule.parent = add(*origin.parent, when);
    rule.stride = origin.parent->stride;
  }
  size_t index = 0;
  while (index < rules_.size() && std::memcmp(&rules_[index], &rule, sizeof rule) != 0) {
    ++index;
  }
  if (index == rules_.size()) {
    rules_.push_back(rule);
  }
  return index;
}

}  // namespace phost::beauty
