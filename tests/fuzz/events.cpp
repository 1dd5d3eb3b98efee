// The text of -e. Names are resolved, and no event is opened.
#include <phost/draft/perf_events.h>

#include "target.hpp"

void phost::test::fuzz(Bytes input) {
  const Instance<phost_perf_events> parser(harmless_host(), PHOST_PERF_EVENTS_ID);
  const std::string text(as_text(input));
  const phost_event_spec spec{.size = sizeof spec, .text = text.c_str()};
  const phost_event_type* const* types = nullptr;
  uint64_t count = 0;
  check(parser->parse, parser.get(), &spec, &types, &count);
  for (const phost_event_type* type : std::span(types, count)) {
    expect(type->attr.size != 0 && type->name != nullptr, "a type has an attr and a name");
  }
}
