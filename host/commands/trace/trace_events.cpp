#include "commands/trace/trace_events.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/values.hpp"
#include "commands/trace/trace_lines.hpp"

namespace phost {
namespace {

// Commas inside an event's /terms/ or a {group} do not separate events.
std::vector<std::string> split_events(const std::string& text) {
  std::vector<std::string> words;
  bool open = false;
  for (const std::string& item : split_list(text)) {
    (open ? words.back().append(",") : words.emplace_back()).append(item);
    const std::string& word = words.back();
    open = std::ranges::count(word, '{') > std::ranges::count(word, '}') ||
           (std::ranges::count(word, '/') % 2 != 0 && !word.starts_with("mem:"));
  }
  return words;
}

bool is_syscall_word(std::string_view word) {
  // "NAME=FUNCTION VARIABLE" defines a probe.
  return word.find_first_of(":/{-") == std::string_view::npos &&
         (word.find(' ', word.find('=')) == std::string_view::npos || word.starts_with("trace="));
}

bool is_class(std::string_view word, std::string_view name) {
  word.remove_prefix(word.starts_with("trace=") ? word.find('=') + 1 : 0);
  return word.substr(word.starts_with('%') ? 1 : 0) == name;
}

}  // namespace

void TraceEvents::define(Options& options) {
  options.value({'e', "event"}, "EVENTS",
                "syscalls by name, glob or class (!name leaves one out), tracepoints and probes",
                [this](const std::string& text) { others_.add(text); });
  options.value({0, "expr"}, "EVENTS", "the same as --event",
                [this](const std::string& text) { others_.add(text); });
  others_.define_filter(options);
  options.optional_value(
      {'F', "pf"}, "all|maj|min", "show page faults (maj)",
      [this](const std::string& text) {
        constexpr const char* events[] = {"major-faults,minor-faults", "major-faults",
                                          "minor-faults"};
        faults_ = events[parse_choice(text.empty() ? "maj" : text, {"all", "maj", "min"})];
      },
      [](const std::string& word) { return word == "all" || word == "maj" || word == "min"; });
  options.action({0, "syscalls"}, "show syscalls, as is done unless -e names only other events",
                 [this](bool on) { syscalls_ = on; });
  options.action({0, "signals"}, "show signals, as is done without -e or with -e signal",
                 [this](bool on) { signals_ = on; });
  options.action({0, "exits"}, "show how processes end, as is done without -e or with -e process",
                 [this](bool on) { exits_ = on; });
}

void TraceEvents::settle(Catalogs& catalogs, const phost_abi& abi, bool claim_entries) {
  const auto selection = [&](std::optional<Selection>& kept) -> Selection& {
    return kept ? *kept : kept.emplace(catalogs, abi);
  };
  narrowed_ = !others_.empty() || syscalls_ == false;
  others_.rewrite([&](const std::string& text, bool has_filter) {
    std::vector<std::string> syscalls;
    std::vector<std::string> rest;
    for (const std::string& word : split_events(text)) {
      const std::string entry =
          word.starts_with(entry_tracepoint) ? word.substr(entry_tracepoint.size()) : "";
      if (is_syscall_word(word)) {
        syscalls.push_back(word);
        names_signals_ |= is_class(word, "signal");
        names_processes_ |= is_class(word, "process");
      } else if (claim_entries && !has_filter && !entry.empty() &&
                 Selection(catalogs, abi).names_syscalls(entry)) {
        selection(entries_).add({entry});
      } else {
        rest.push_back(word);
      }
    }
    if (has_filter && rest.empty()) {
      throw Error(PHOST_BAD_INPUT, "--filter applies to tracepoints, and '" + text + "' names none",
                  "name one such as syscalls:sys_enter_read, or filter syscalls with -P, --failure "
                  "or --duration");
    }
    if (!syscalls.empty()) {
      selection(calls_).add(syscalls);
    }
    return fmt::format("{}", fmt::join(rest, ","));
  });
  if (syscalls_.value_or(calls_ || !narrowed_)) {
    selection(calls_);
  } else {
    calls_.reset();
  }
  if (!calls_ && !entries_ && others_.empty() && faults_.empty()) {
    throw Error(PHOST_BAD_INPUT, "there is nothing to trace",
                "name events with -e, or leave out --no-syscalls");
  }
}

EventTypes TraceEvents::types(const phost_target& target) {
  phost_event_spec spec{.size = sizeof spec, .target = &target};
  EventTypes types = others_.parse_all(spec);
  if (!faults_.empty()) {
    spec.flags = PHOST_SPEC_ADDRESS;
    spec.text = faults_.c_str();
    spec.period = 1;
    std::ranges::copy(others_.parse(spec), std::back_inserter(types));
  }
  return types;
}

std::vector<phost_syscall_plan> TraceEvents::plans() const {
  std::vector<phost_syscall_plan> plans =
      calls_ ? calls_->plans() : std::vector<phost_syscall_plan>();
  if (entries_) {
    std::ranges::copy_if(entries_->plans(), std::back_inserter(plans),
                         [&](const phost_syscall_plan& plan) {
                           return !calls_ || !calls_->contains(*plan.abi, plan.number);
                         });
  }
  return plans;
}

uint32_t TraceEvents::feeds() const {
  return (calls_ || entries_ ? PHOST_FEED_SYSCALLS : 0) |
         (shows_signals() ? PHOST_FEED_SIGNALS : 0) | (shows_exits() ? PHOST_FEED_STATUS : 0);
}

}  // namespace phost
