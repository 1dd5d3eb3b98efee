#include <fmt/core.h>
#include <fnmatch.h>
#include <phost/draft/event_list.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/values.hpp"
#include "commands/stat/count_plan.hpp"
#include "text/escape.hpp"
#include "text/output.hpp"

namespace phost {
namespace {

// perf's other names for the classes.
constexpr std::pair<std::string_view, std::string_view> synonyms[] = {
    {"hw", "hardware"},
    {"sw", "software"},
    {"hwcache", "cache"},
    {"metrics", "metric"},
    {"metricgroups", "metricgroup"}};

std::string_view text_of(const char* text) { return text != nullptr ? text : ""; }

class List : public Command, phost_event_sink {
 public:
  explicit List(Registry& registry)
      : phost_event_sink{[](phost_event_sink* self, const char* name) -> int32_t {
                           return static_cast<List*>(self)->matches(name);
                         },
                         [](phost_event_sink* self, const phost_listed_event* event) {
                           static_cast<List*>(self)->take(*event);
                         }},
        registry_(registry) {}

  void define(Options& options) override {
    options.flag({'j', "json"}, "write a JSON array", json_);
    options.flag({0, "raw-dump"}, "write only the names, on one line", raw_);
    options.flag({0, "no-desc"}, "leave out the descriptions", brief_);
    options.flag({0, "details"}, "show encodings, and the expressions of metrics", details_);
    options.text({'o', "output"}, "FILE", "write here, not to standard output", path_);
    define_metrics_file(options, registry_);
    options.allow_anywhere();
  }

  int run(const Words& words) override {
    for (const std::string& word : words.empty() ? Words{"*"} : words) {
      const size_t before = count_;
      if (!list_class(word)) {
        list_glob(word);
        if (count_ == before) {
          registry_.tell(fmt::format("no event or metric matches '{}'", word));
        }
      }
    }
    out_.put(json_ ? (count_ == 0 ? "[\n]\n" : "\n]\n") : raw_ ? "\n" : "");
    Output(path_, STDOUT_FILENO).write(out_.view());
    return 0;
  }

 private:
  void list(const void* table) {
    check(static_cast<const phost_event_list*>(table)->list, &registry_,
          static_cast<phost_event_sink*>(this));
  }
  void list_metrics() { list(&require<phost_event_list>(registry_, PHOST_METRIC_LIST_ID)); }

  bool list_class(std::string_view name) {
    glob_.clear();
    for (const auto& [other, usual] : synonyms) {
      name = name == other ? usual : name;
    }
    if (name == "metric") {
      list_metrics();
    } else if (name == "metricgroup") {
      list_groups();
    } else {
      const auto classes = registry_.all(PHOST_EVENT_LIST_ID);
      const auto found = std::ranges::find(classes, name, &phost_interface::name);
      if (found == classes.end()) {
        return false;
      }
      list((*found)->table);
    }
    return true;
  }

  // As in perf, a word without a colon is found anywhere in a name.
  void list_glob(const std::string& word) {
    const bool is_tracepoint = word.contains(':');
    glob_ = word == "*" ? "" : is_tracepoint ? word : "*" + word + "*";
    if (is_tracepoint) {
      list(&require<phost_event_list>(registry_, PHOST_EVENT_LIST_ID, "tracepoint"));
      return;
    }
    for (const phost_interface* each : registry_.all(PHOST_EVENT_LIST_ID)) {
      try {
        list(each->table);
      } catch (const Error& error) {
        registry_.tell(fmt::format("leaving out the class '{}': {}; {}", each->name, error.what(),
                                   error.remedy()));
      }
    }
    list_metrics();
  }

  void list_groups() {
    groups_.emplace();
    list_metrics();
    const auto groups = *std::exchange(groups_, std::nullopt);
    for (const auto& [name, members] : groups) {
      show({.name = name.c_str(), .type = "Metric group", .description = members.c_str()},
           "MetricGroup");
    }
  }

  [[nodiscard]] bool matches(const char* name) const {
    return glob_.empty() || (name != nullptr && fnmatch(glob_.c_str(), name, FNM_CASEFOLD) == 0);
  }

  void take(const phost_listed_event& event) {
    if (groups_) {
      std::string names(text_of(event.groups));
      std::ranges::replace(names, ';', ',');
      for (const std::string& group : split_list(names)) {
        std::string& members = (*groups_)[group];
        members.append(members.empty() ? "" : ", ").append(event.name);
      }
    } else if (matches(event.name) || matches(event.alias) || matches(event.groups)) {
      show(event, event.expression != nullptr ? "MetricName" : "EventName");
    }
  }

  void show(const phost_listed_event& event, const char* name_key) {
    if (json_) {
      show_json(event, name_key);
    } else if (raw_) {
      out_.put(count_ != 0 ? " " : "");
      put_printable(out_, event.name);
    } else {
      show_text(event);
    }
    ++count_;
  }

  void show_text(const phost_listed_event& event) {
    const std::string_view alias = text_of(event.alias);
    const std::string names =
        alias.empty() ? event.name : fmt::format("{} OR {}", event.name, alias);
    out_.put(fmt::format("  {:<50} [{}]\n", printable(names), printable(event.type)));
    for (const char* note :
         {brief_ ? nullptr : event.description, details_ ? event.encoding : nullptr,
          details_ ? event.expression : nullptr}) {
      if (!text_of(note).empty()) {
        out_.put(fmt::format("       [{}]\n", printable(note)));
      }
    }
  }

  void show_json(const phost_listed_event& event, const char* name_key) {
    const std::pair<const char*, const char*> members[] = {
        {"Unit", event.pmu},
        {"MetricGroup", event.groups},
        {name_key, event.name},
        {"EventAlias", event.alias},
        {"EventType", event.expression == nullptr ? event.type : nullptr},
        {"MetricExpr", event.expression},
        {"ScaleUnit", event.scale_unit},
        {"BriefDescription", event.description},
        {"Encoding", event.encoding}};
    const char* lead = count_ == 0 ? "[\n{\n\t\"" : ",\n{\n\t\"";
    for (const auto& [key, value] : members) {
      if (!text_of(value).empty()) {
        out_.put(std::exchange(lead, ",\n\t\""));
        out_.put(key);
        out_.put("\": ");
        put_json_string(out_, value);
      }
    }
    out_.put("\n}");
  }

  Registry& registry_;
  std::string path_;
  bool json_ = false;
  bool raw_ = false;
  bool brief_ = false;
  bool details_ = false;

  std::string glob_;                                          // empty for everything
  std::optional<std::map<std::string, std::string>> groups_;  // while metrics are sorted into them
  size_t count_ = 0;
  TextBuffer out_;
};

const bool registered = register_command<List>(
    "list", "[OPTIONS] [hw|sw|cache|tool|pmu|hwmon|tracepoint|metric|metricgroup|GLOB]...",
    "List the events and metrics of this machine");

}  // namespace
}  // namespace phost
