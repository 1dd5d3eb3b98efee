// The events that the user names, each list with its filter.
#pragma once

#include <phost/draft/perf_events.h>

#include <optional>
#include <phost/cxx/plugin.hpp>
#include <string>
#include <vector>

#include "cli/options.hpp"

namespace phost {

class Registry;

using EventTypes = std::vector<const phost_event_type*>;

// --all-user and --all-kernel.
void define_privilege(Options& options, Registry& registry);

// Owns the types that it makes, so it must outlive the pipeline.
class EventOptions {
 public:
  struct List {
    std::string text;
    std::string filter;
  };

  explicit EventOptions(const phost_host& host) : host_(host) {}

  // --filter, which applies to the list that was added last.
  void define_filter(Options& options);
  void add(std::string text) { lists_.push_back({std::move(text)}); }
  [[nodiscard]] bool empty() const { return lists_.empty(); }
  [[nodiscard]] const std::vector<List>& lists() const { return lists_; }

  // Replaces each list by what the function leaves of it, and drops those that end up empty.
  void rewrite(
      const std::function<std::string(const std::string& text, bool has_filter)>& remainder);

  // The types of every list. `common` gives the target and the rate.
  EventTypes parse_all(phost_event_spec common);
  // The types of a spec that is no list of the user's.
  EventTypes parse(const phost_event_spec& spec);

 private:
  const phost_host& host_;
  std::vector<List> lists_;
  std::optional<Instance<phost_perf_events>> parser_;
};

}  // namespace phost
