#include "views/script_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <phost/cxx/error.hpp>

#include "cli/values.hpp"

namespace phost {
namespace {

using enum Field;

Field field_called(std::string_view name) {
  return static_cast<Field>(parse_choice(
      name, {"comm", "pid", "tid", "cpu", "time", "period", "event", "trace", "addr", "ip", "sym",
             "symoff", "dso", "dsoff", "srcline", "brstack", "brstacksym", "brstackoff"}));
}

// Fields that only some samples have.
struct Recorded {
  FieldSet fields;
  bool EventTraits::* present;
  std::string_view what;
  std::string_view remedy;
};

constexpr Recorded recorded[] = {
    {{Field::time}, &EventTraits::has_time, "times", "record with -T"},
    {{cpu}, &EventTraits::has_cpu, "processor numbers", "record with --sample-cpu"},
    {{addr}, &EventTraits::has_address, "data addresses", "record with -d"},
    {branch_fields, &EventTraits::has_branches, "branch stacks", "record with -b"},
};

}  // namespace

void FieldChoice::parse(std::string_view text) {
  std::span<Changes> chosen = families_;
  if (const size_t colon = text.find(':'); colon != std::string_view::npos) {
    chosen = chosen.subspan(parse_choice(text.substr(0, colon), {"hw", "sw", "trace", "raw"}), 1);
    text.remove_prefix(colon + 1);
  }
  const std::vector<std::string> words = split_list(text);
  const auto is_change = [](const std::string& word) { return word[0] == '+' || word[0] == '-'; };
  const bool replaces = std::ranges::none_of(words, is_change);
  if (!replaces && !std::ranges::all_of(words, is_change)) {
    throw Error(PHOST_BAD_INPUT, "either every field has a + or a -, or none has");
  }
  for (Changes& changes : chosen) {
    changes = replaces ? Changes{.replaces = true} : changes;
    for (const std::string& word : words) {
      const Field field = field_called(std::string_view(word).substr(replaces ? 0 : 1));
      (word[0] == '-' ? changes.removed : changes.added).add({field});
      (word[0] == '-' ? changes.added : changes.removed).remove({field});
    }
  }
}

void FieldChoice::check(std::span<const phost_event_type* const> types) const {
  for (const Recorded& each : recorded) {
    const auto has_it = [&](auto* type) { return EventTraits(*type).*each.present; };
    if (asks_for(each.fields) && !types.empty() && std::ranges::none_of(types, has_it)) {
      throw Error(PHOST_BAD_INPUT, fmt::format("the recording has no {}", each.what),
                  fmt::format("leave that field out, or {}", each.remedy));
    }
  }
}

bool FieldChoice::asks_for(FieldSet fields) const {
  return std::ranges::any_of(families_,
                             [&](const Changes& each) { return each.added.has_any(fields); });
}

FieldSet FieldChoice::fields_of(const EventTraits& traits, bool has_stack) const {
  const Changes& changes = families_[static_cast<size_t>(traits.family)];
  FieldSet fields = changes.added;
  if (!changes.replaces) {
    const bool is_tracepoint = traits.family == EventTraits::Family::tracepoint;
    fields.add({comm, tid, cpu, Field::time, event, is_tracepoint ? trace : period});
    if (!is_tracepoint || has_stack) {
      fields.add({ip, sym, symoff, dso});
    }
    if (traits.family == EventTraits::Family::raw) {
      fields.add({addr});
    }
    fields.remove(changes.removed);
  }
  for (const Recorded& each : recorded) {
    fields.remove(traits.*each.present ? FieldSet{} : each.fields);
  }
  return fields;
}

}  // namespace phost
