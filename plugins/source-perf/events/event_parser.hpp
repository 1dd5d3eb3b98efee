// The instance of phost.draft.perf-events/1.
#pragma once

#include "resolver.hpp"

namespace phost::perf {

// Splits the text of one -e, or throws what the user is to be told.
std::vector<GroupText> parse_event_list(const char* text);
Error filter_without_tracepoint(const char* text);

class EventParser {
 public:
  explicit EventParser(const phost_host& host) : host_(host), resolver_(host) {}
  EventParser(const EventParser&) = delete;
  EventParser& operator=(const EventParser&) = delete;
  ~EventParser();

  // The list lives until the next call, and its types as long as the parser.
  const std::vector<const phost_event_type*>& parse(const phost_event_spec& spec);

 private:
  void add_group(EventTypes group, const phost_event_spec& spec);

  const phost_host& host_;
  Resolver resolver_;
  EventTypes types_;
  std::vector<const phost_event_type*> latest_;
};

}  // namespace phost::perf
