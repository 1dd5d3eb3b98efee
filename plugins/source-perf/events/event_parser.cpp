#include "event_parser.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "fallbacks.hpp"
#include "kernel/program_attachment.hpp"

namespace phost::perf {
namespace {

constexpr const char* default_event = "cycles:P";

// With :S only the leader samples, and each sample reads the whole group.
void sample_through_leader(EventTypes& group) {
  for (const std::unique_ptr<EventType>& type : group) {
    if (type->kind == PHOST_TYPE_PROBE) {
      throw bad_event(fmt::format("the probe '{}' cannot be read with a group", type->label),
                      "leave out :S, or move the probe out of the braces");
    }
    perf_event_attr& attr = type->attributes;
    if (type == group.front()) {
      attr.read_format |= PERF_FORMAT_GROUP;
    } else {
      attr.sample_period = attr.freq = 0;
    }
  }
}

}  // namespace

std::vector<GroupText> parse_event_list(const char* text) {
  try {
    return split_events(text);
  } catch (const Error& error) {
    throw error.context(fmt::format("cannot parse the events '{}'", text))
        .with_remedy(
            "write them as EVENT[/TERM=VALUE,.../][:MODIFIERS], or {EVENT,...} for a group");
  }
}

Error filter_without_tracepoint(const char* text) {
  return bad_event(fmt::format("a filter needs a tracepoint, and '{}' names none", text),
                   "put --filter after the -e that names the tracepoint");
}

EventParser::~EventParser() {
  for (const std::unique_ptr<EventType>& type : types_) {
    detach_program(*type);
  }
}

void EventParser::add_group(EventTypes group, const phost_event_spec& spec) {
  const EventType* leader = group.size() > 1 ? group.front().get() : nullptr;
  if (leader != nullptr && (leader->attributes.sample_type & PERF_SAMPLE_READ) != 0) {
    sample_through_leader(group);
  }
  for (std::unique_ptr<EventType>& type : group) {
    if (spec.target != nullptr) {
      settle(host_, *spec.target, spec.text != nullptr, *type);
    }
    if (spec.filter != nullptr && type->kind == PHOST_TYPE_TRACEPOINT) {
      type->filter = spec.filter;
    }
    type->leader = leader;
    type->publish();
    latest_.push_back(type.get());
    types_.push_back(std::move(type));
  }
}

const std::vector<const phost_event_type*>& EventParser::parse(const phost_event_spec& spec) {
  const char* text = spec.text != nullptr ? spec.text : default_event;
  latest_.clear();
  for (const GroupText& group : parse_event_list(text)) {
    for (EventTypes& resolved : resolver_.resolve(group, spec)) {
      add_group(std::move(resolved), spec);
    }
  }
  if (spec.filter != nullptr &&
      std::ranges::count(latest_, PHOST_TYPE_TRACEPOINT, &phost_event_type::kind) == 0) {
    throw filter_without_tracepoint(text);
  }
  return latest_;
}

}  // namespace phost::perf
