#include "pipeline/event_options.hpp"

#include <algorithm>

#include "plugins/registry.hpp"

namespace phost {

void define_privilege(Options& options, Registry& registry) {
  for (const std::string side : {"user", "kernel"}) {
    options.action({0, "all-" + side},
                   "add :" + side.substr(0, 1) + " to events that have none of :u, :k and :h",
                   [&registry, side](bool on) { registry.set("perf.privilege", on ? side : ""); });
  }
}

void EventOptions::define_filter(Options& options) {
  options.value({0, "filter"}, "EXPRESSION",
                "keep only the hits of the preceding -e's tracepoints for which this holds",
                [this](const std::string& text) {
                  if (lists_.empty()) {
                    throw Error(PHOST_BAD_INPUT, "there is no event before it",
                                "put --filter after the -e that names the tracepoint");
                  }
                  std::string& filter = lists_.back().filter;
                  filter = filter.empty() ? text : "(" + filter + ") && (" + text + ")";
                });
}

void EventOptions::rewrite(const std::function<std::string(const std::string&, bool)>& remainder) {
  for (List& list : lists_) {
    list.text = remainder(list.text, !list.filter.empty());
  }
  std::erase_if(lists_, [](const List& list) { return list.text.empty(); });
}

EventTypes EventOptions::parse_all(phost_event_spec common) {
  EventTypes types;
  for (const List& list : lists_) {
    common.text = list.text.c_str();
    common.filter = list.filter.empty() ? nullptr : list.filter.c_str();
    std::ranges::copy(parse(common), std::back_inserter(types));
  }
  return types;
}

EventTypes EventOptions::parse(const phost_event_spec& spec) {
  if (!parser_) {
    parser_.emplace(host_, PHOST_PERF_EVENTS_ID);
  }
  const phost_event_type* const* types = nullptr;
  uint64_t count = 0;
  check((*parser_)->parse, parser_->get(), &spec, &types, &count);
  return {types, types + count};
}

}  // namespace phost
