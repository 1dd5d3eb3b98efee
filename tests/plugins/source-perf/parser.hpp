// The plugin's event parser, through the ABI.
#pragma once

#include <linux/perf_event.h>
#include <phost/draft/perf_events.h>

#include <cstring>
#include <phost/cxx/plugin.hpp>
#include <vector>

#include "support/paths.hpp"

namespace phost::test {

using Types = std::vector<const phost_event_type*>;

class Parser : public Instance<phost_perf_events> {
 public:
  Parser() : Instance(host(), PHOST_PERF_EVENTS_ID) {}

  Types parse(const char* text, phost_event_spec spec = {}) {
    spec.size = sizeof spec;
    spec.text = text;
    const phost_event_type* const* types = nullptr;
    uint64_t count = 0;
    check((*this)->parse, get(), &spec, &types, &count);
    return {types, types + count};
  }

  // Whether this user can use the event here.
  bool has(const char* text) {
    try {
      return !parse(text).empty();
    } catch (const Error&) {
      return false;
    }
  }
};

inline perf_event_attr attr_of(const phost_event_type* type) {
  perf_event_attr attr{};
  std::memcpy(&attr, type->attr.data, std::min<size_t>(sizeof attr, type->attr.size));
  return attr;
}

}  // namespace phost::test
