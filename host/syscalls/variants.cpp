#include "syscalls/variants.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <phost/cxx/error.hpp>

namespace phost {
namespace {

constexpr size_t max_variants = 4096;

// Bits that a call's arguments must have.
struct Condition {
  std::array<uint64_t, PHOST_MAX_ARGUMENTS> mask{};
  std::array<uint64_t, PHOST_MAX_ARGUMENTS> value{};

  bool operator==(const Condition&) const = default;
};

void require(bool holds, const char* otherwise) {
  if (!holds) {
    throw Error(PHOST_BAD_INPUT, otherwise);
  }
}

bool has_parent(const phost_capture_rule& rule) {
  return rule.address.from == PHOST_FROM_FIELD || rule.length.from == PHOST_FROM_FIELD;
}

// What both ask for, unless they contradict each other.
std::optional<Condition> both(const Condition& one, const Condition& other) {
  Condition joined;
  for (size_t i = 0; i < PHOST_MAX_ARGUMENTS; ++i) {
    if (((one.value[i] ^ other.value[i]) & one.mask[i] & other.mask[i]) != 0) {
      return std::nullopt;
    }
    joined.mask[i] = one.mask[i] | other.mask[i];
    joined.value[i] = one.value[i] | other.value[i];
  }
  return joined;
}

Condition condition_of(const phost_decoder& decoder) {
  Condition all;
  for (const phost_selector& selector : decoder.selectors) {
    require(selector.argument < PHOST_MAX_ARGUMENTS, "a selector names no argument");
    Condition one;
    one.mask[selector.argument] = selector.mask;
    one.value[selector.argument] = selector.value;
    const std::optional<Condition> joined = both(all, one);
    require(joined && (selector.value & ~selector.mask) == 0, "its selectors can never hold");
    all = *joined;
  }
  return all;
}

int bit_count(const Condition& condition) {
  int count = 0;
  for (const uint64_t mask : condition.mask) {
    count += mask != 0 ? std::popcount(mask) : 0;
  }
  return count;
}

void validate_operand(const phost_operand& operand, uint8_t when) {
  require(operand.from <= PHOST_FROM_FIELD, "an operand has an unknown origin");
  require(operand.width == 0 || (operand.width <= 8 && std::has_single_bit(operand.width)),
          "an operand is not 1, 2, 4 or 8 bytes wide");
  require(operand.from != PHOST_FROM_ARGUMENT || operand.value < PHOST_MAX_ARGUMENTS,
          "an operand names no argument");
  require(operand.from != PHOST_FROM_RESULT || when != PHOST_AT_ENTRY,
          "a rule uses the result at entry");
}

void validate_rule(const phost_capture_rule* rules, uint32_t index) {
  const phost_capture_rule& rule = rules[index];
  require(rule.when >= PHOST_AT_ENTRY && rule.when <= PHOST_AT_ANY_EXIT,
          "a rule does not say when it runs");
  require(rule.kind >= PHOST_CAPTURE_BYTES && rule.kind <= PHOST_CAPTURE_DESCRIPTOR,
          "a rule has an unknown kind");
  require(rule.cap <= PHOST_MAX_CAPTURE, "a rule's cap is above PHOST_MAX_CAPTURE");
  validate_operand(rule.address, rule.when);
  validate_operand(rule.length, rule.when);
  require(!has_parent(rule) || (rule.parent < index && rules[rule.parent].when == rule.when),
          "a rule's parent is not an earlier rule that runs at the same time");
}

bool is_identifier(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  });
}

// Appends the rules that are not there yet, and renumbers their parents.
void add_rules(const phost_decoder& decoder, std::vector<phost_capture_rule>& rules) {
  std::array<uint8_t, PHOST_MAX_CAPTURE_RULES> place{};
  for (uint32_t i = 0; i < decoder.rule_count; ++i) {
    phost_capture_rule rule = decoder.rules[i];
    rule.parent = has_parent(rule) ? place[rule.parent] : 0;
    const auto same = std::ranges::find_if(rules, [&](const phost_capture_rule& other) {
      return std::memcmp(&rule, &other, sizeof rule) == 0;
    });
    place[i] = static_cast<uint8_t>(same - rules.begin());
    if (same == rules.end()) {
      rules.push_back(rule);
    }
  }
  require(rules.size() <= PHOST_MAX_CAPTURE_RULES,
          "together they have more than PHOST_MAX_CAPTURE_RULES rules");
}

// An argument is an output if memory is read through it at exit. One that is read at entry too
// stays an input if the result has a decoder, since that shows what changed, as poll's does.
uint32_t outputs_of(const Variant& variant) {
  uint32_t at_entry = 0;
  uint32_t at_exit = 0;
  for (const phost_capture_rule& rule : variant.rules) {
    if (rule.address.from == PHOST_FROM_ARGUMENT && rule.kind != PHOST_CAPTURE_DESCRIPTOR) {
      (rule.when == PHOST_AT_ENTRY ? at_entry : at_exit) |= 1U << rule.address.value;
    }
  }
  const uint32_t only_at_exit = at_exit & ~at_entry;
  return variant.result != nullptr ? only_at_exit : at_exit;
}

struct Candidate {
  const phost_decoder* decoder;
  Condition condition;
  int bits;
};

// The candidates run from the weakest to the strongest.
Variant variant_for(const Condition& condition, const std::vector<Candidate>& candidates) {
  Variant variant;
  std::array<const phost_decoder*, PHOST_MAX_ARGUMENTS> winners{};
  for (const Candidate& candidate : candidates) {
    if (both(condition, candidate.condition) != condition) {
      continue;
    }
    variant.decoded = true;
    if (const char* operation = candidate.decoder->operation) {
      variant.operation = operation;
    }
    for (size_t i = 0; i < PHOST_MAX_ARGUMENTS; ++i) {
      winners[i] = candidate.decoder->names[i] != nullptr ? candidate.decoder : winners[i];
    }
    variant.result = candidate.decoder->prints_result != 0 ? candidate.decoder : variant.result;
  }
  for (uint32_t i = 0; i < PHOST_MAX_ARGUMENTS; ++i) {
    if (condition.mask[i] != 0) {
      variant.selectors.push_back({condition.mask[i], condition.value[i], i});
    }
    if (winners[i] != nullptr) {
      variant.arguments.push_back({winners[i], winners[i]->names[i], i});
      add_rules(*winners[i], variant.rules);
    }
  }
  if (variant.result != nullptr) {
    add_rules(*variant.result, variant.rules);
  }
  variant.outputs = outputs_of(variant);
  return variant;
}

}  // namespace

void validate(const phost_decoder& decoder) {
  condition_of(decoder);
  bool prints = decoder.prints_result != 0;
  for (const char* name : decoder.names) {
    require(name == nullptr || is_identifier(name), "an argument's name is not an identifier");
    prints = prints || name != nullptr;
  }
  require(decoder.operation == nullptr || is_identifier(decoder.operation),
          "its operation is not an identifier");
  require(!prints || decoder.print != nullptr, "it has no print function");
  require(decoder.rule_count <= PHOST_MAX_CAPTURE_RULES, "it has too many rules");
  require(decoder.rule_count == 0 || decoder.rules != nullptr, "its rules are missing");
  for (uint32_t i = 0; i < decoder.rule_count; ++i) {
    validate_rule(decoder.rules, i);
  }
}

std::vector<Variant> merge(std::span<const phost_decoder* const> decoders) {
  // Every combination of decoders that can apply to one call gets a condition of its own. Of those
  // that hold for a call, the one with the most bits is then the conjunction of all the others.
  std::vector<Candidate> candidates;
  std::vector<Condition> conditions(1);
  for (const phost_decoder* decoder : decoders) {
    const Condition own = condition_of(*decoder);
    candidates.push_back({decoder, own, bit_count(own)});
    for (size_t i = 0, known = conditions.size(); i < known; ++i) {
      const std::optional<Condition> joined = both(conditions[i], own);
      if (joined && *joined != conditions[i] && std::ranges::count(conditions, *joined) == 0) {
        conditions.push_back(*joined);
      }
    }
    require(conditions.size() <= max_variants, "their selectors have over 4096 combinations");
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::bits);
  std::ranges::stable_sort(conditions, std::greater{}, bit_count);

  std::vector<Variant> variants;
  variants.reserve(conditions.size());
  for (const Condition& condition : conditions) {
    variants.push_back(variant_for(condition, candidates));
  }
  return variants;
}

}  // namespace phost
