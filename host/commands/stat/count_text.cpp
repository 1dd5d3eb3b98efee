#include "commands/stat/count_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "text/escape.hpp"

namespace phost {
namespace {

using Row = CountTable::Row;

constexpr uint64_t intervals_per_heading = 25;

// By PHOST_BY_*. Each is also a key in JSON.
constexpr const char* divisions[] = {"", "cpu", "core", "die", "socket", "node", "thread"};

std::string count_of(const Row& row, std::optional<int> decimals = {}) {
  constexpr const char* states[] = {"", "<not counted>", "<not supported>", "<not permitted>"};
  if (row.state != PHOST_COUNTED) {
    return states[row.state < std::size(states) ? row.state : uint32_t{PHOST_COUNT_NEVER_RAN}];
  }
  const double scale = row.counter->scale;
  return fmt::format("{:.{}f}", row.value.value() * scale,
                     decimals.value_or(std::floor(scale) != scale ? 2 : 0));
}

double running_percent(const Row& row) {
  const double enabled = row.enabled_ns.value();
  return enabled != 0 ? 100 * row.running_ns.value() / enabled : 100;
}

// perf shows one decimal, which would hide a small ratio.
std::string figure_text(double value) {
  return fmt::format("{:.{}f}", value, std::abs(value) < 100 ? 3 : 1);
}

std::string json_string(std::string_view text) {
  TextBuffer out;
  put_json_string(out, text);
  return std::string(out.view());
}

std::string csv_field(std::string_view text, const std::string& separator) {
  std::string field = printable(text);
  if (!field.contains(separator) && !field.contains('"')) {
    return field;
  }
  std::string quoted = "\"";
  for (const char letter : field) {
    quoted.append(letter == '"' ? 2 : 1, letter);
  }
  return quoted + '"';
}

}  // namespace

void CountText::define(Options& options) {
  options.value({'x', "field-separator"}, "TEXT", "write fields with this between them",
                [this](const std::string& text) {
                  separator_ = text == "\\t" ? "\t" : text;
                  json_ = false;
                });
  options.flag({'j', "json-output"}, "write a JSON object on each line", json_);
  options.flag({0, "table"}, "with -r, also show each run's time", lists_runs_);
  options.implied({'B', "big-num"}, "as in the C locale, digits are never grouped");
  for (uint32_t each = PHOST_BY_CPU; each < std::size(divisions); ++each) {
    const std::string noun = each == PHOST_BY_CPU ? "processor" : divisions[each];
    options.action(
        each == PHOST_BY_CPU ? Options::Name{'A', "no-aggr"} : Options::Name{0, "per-" + noun},
        "show each " + noun + " apart",
        [this, each](bool on) { division_ = on ? each : uint32_t{PHOST_BY_NOTHING}; });
  }
}

std::string_view CountText::interval(const CountTable& table, double seconds) {
  out_.clear();
  seconds_ = seconds;
  if (is_plain() && intervals_++ % intervals_per_heading == 0) {
    out_.put(fmt::format(
        "#{:>15} {}{:>18} unit events\n", "time",
        part_column(division_ == PHOST_BY_CPU ? "CPU" : divisions[division_], "cpus"), "counts"));
  }
  put_rows(table);
  return out_.view();
}

std::string_view CountText::whole(const CountTable& table, const Summary& summary) {
  out_.clear();
  const Mean& elapsed = summary.elapsed_s;
  repeated_ = elapsed.count() > 1;
  after_intervals_ = std::exchange(seconds_, std::nullopt).has_value();
  if (!is_plain()) {
    put_rows(table);
    return out_.view();
  }
  out_.put(fmt::format("\n Performance counter stats for {}{}:\n\n", printable(summary.subject),
                       repeated_ ? fmt::format(" ({} runs)", elapsed.count()) : ""));
  put_rows(table);
  if (repeated_) {
    if (lists_runs_) {
      put_runs(summary);
    }
    out_.put(fmt::format("\n{:18.9f} +- {:.9f} seconds time elapsed  ( +-{:6.2f}% )\n",
                         elapsed.value(), elapsed.error(), elapsed.error_percent()));
  } else {
    out_.put(fmt::format("\n{:18.9f} seconds time elapsed\n", elapsed.value()));
  }
  if (!repeated_ && summary.user_s.count() != 0) {
    out_.put(fmt::format("\n{:18.9f} seconds user\n{:18.9f} seconds sys\n", summary.user_s.value(),
                         summary.system_s.value()));
  }
  out_.put('\n');
  return out_.view();
}

void CountText::put_runs(const Summary& summary) {
  out_.put("\n       # Table of individual measurements:\n");
  for (const double run : summary.runs_s) {
    out_.put(fmt::format("{:18.9f} ({:+.9f})\n", run, run - summary.elapsed_s.value()));
  }
  out_.put("\n       # Final result:");
}

std::string CountText::part_column(std::string_view name, std::string_view members) const {
  if (division_ == PHOST_BY_NOTHING) {
    return "";
  }
  if (shows_members()) {
    return fmt::format("{:<12} {:>4} ", name, members);
  }
  return division_ == PHOST_BY_CPU ? fmt::format("{:<9} ", name)
                                   : fmt::format("{:>23} ", printable(name));
}

// A metric stands beside its first event, unless only a later one differs between processors.
std::vector<CountText::Figure> CountText::figures_beside(const Row& row,
                                                         const CountTable& table) const {
  std::vector<Figure> figures;
  for (const CountedMetric& counted : plan_.metrics()) {
    const auto local = std::ranges::find_if(counted.inputs, [](const Counters& counters) {
      return (counters.front()->flags & PHOST_COUNTER_GLOBAL) == 0;
    });
    if ((local != counted.inputs.end() ? *local : counted.inputs.front()).front() != row.counter) {
      continue;
    }
    const phost_metric& metric = *counted.metric;
    if (const double value = table.evaluate(counted, row);
        counted.asked_for || !std::isnan(value)) {
      figures.push_back(
          {value, fmt::format("{}{}{}", metric.unit, *metric.unit != 0 ? "  " : "", metric.name)});
    }
  }
  return figures;
}

void CountText::put_rows(const CountTable& table) {
  for (const Row& row : table.rows()) {
    unit_width_ = std::max(unit_width_, std::string_view(row.counter->unit).size());
    has_cgroups_ |= !row.cgroup.empty();
  }
  const auto put = json_        ? &CountText::put_json
                   : is_plain() ? &CountText::put_plain
                                : &CountText::put_separated;
  for (const Row& row : table.rows()) {
    const std::vector<Figure> figures = figures_beside(row, table);
    if (figures.empty() && !plan_.hides(row.counter)) {
      (this->*put)(row, nullptr, true);
    }
    for (const Figure& figure : figures) {
      (this->*put)(row, &figure, &figure == &figures.front());
    }
  }
}

void CountText::put_plain(const Row& row, const Figure* figure, bool first) {
  std::string line = seconds_ ? fmt::format("{:16.9f} ", *seconds_) : "";
  line += part_column(row.part, row.part.empty() ? "" : std::to_string(row.members));
  const auto shown = [&](std::string_view text) { return first ? printable(text) : ""; };
  line += fmt::format("{:>18} {:<{}} {:<32}", shown(count_of(row)), shown(row.counter->unit),
                      unit_width_, shown(row.counter->name));
  if (has_cgroups_) {
    line += fmt::format(" {:<16}", shown(row.cgroup));
  }
  line += figure != nullptr
              ? fmt::format(" # {:>8} {:<26}", figure_text(figure->value), printable(figure->label))
              : std::string(38, ' ');
  if (first && repeated_ && row.value.error() != 0) {
    line += fmt::format("  ( +-{:6.2f}% )", row.value.error_percent());
  }
  if (first && row.running_ns.value() != row.enabled_ns.value()) {
    line += fmt::format("  ({:.2f}%)", running_percent(row));
  }
  out_.put(line.substr(0, line.find_last_not_of(' ') + 1) + "\n");
}

void CountText::put_separated(const Row& row, const Figure* figure, bool first) {
  const auto put = [&](std::string_view field) {
    out_.put(csv_field(field, separator_) + separator_);
  };
  const auto put_once = [&](std::string_view field) { put(first ? field : ""); };
  if (seconds_) {
    put(fmt::format("{:.9f}", *seconds_));
  } else if (after_intervals_) {
    put("summary");
  }
  if (division_ != PHOST_BY_NOTHING) {
    put(row.part);
    if (shows_members()) {
      put(std::to_string(row.members));
    }
  }
  put_once(count_of(row));
  put_once(row.counter->unit);
  put_once(row.counter->name);
  if (has_cgroups_) {
    put_once(row.cgroup);
  }
  if (repeated_) {
    put_once(fmt::format("{:.2f}%", row.value.error_percent()));
  }
  put_once(fmt::format("{:.0f}", row.running_ns.value()));
  put_once(fmt::format("{:.2f}", running_percent(row)));
  put(figure != nullptr ? figure_text(figure->value) : "");
  out_.put((figure != nullptr ? csv_field(figure->label, separator_) : "") + "\n");
}

void CountText::put_json(const Row& row, const Figure* figure, bool first) {
  std::string members;
  const auto put = [&](const char* key, const std::string& value) {
    members += fmt::format("{}\"{}\" : {}", members.empty() ? "" : ", ", key, value);
  };
  if (seconds_) {
    put("interval", fmt::format("{:.9f}", *seconds_));
  }
  if (!row.part.empty()) {
    put(divisions[division_],
        json_string(row.part.substr(division_ == PHOST_BY_CPU ? std::size("CPU") - 1 : 0)));
    if (shows_members()) {
      put("counters", std::to_string(row.members));
    }
  }
  if (first) {
    put("counter-value", json_string(count_of(row, 6)));
    put("unit", json_string(row.counter->unit));
    put("event", json_string(row.counter->name));
  }
  if (has_cgroups_) {
    put("cgroup", json_string(row.cgroup));
  }
  if (first && repeated_) {
    put("variance", fmt::format("{:.2f}", row.value.error_percent()));
  }
  if (first) {
    put("event-runtime", fmt::format("{:.0f}", row.running_ns.value()));
    put("pcnt-running", fmt::format("{:.2f}", running_percent(row)));
  }
  if (figure != nullptr) {
    put("metric-value", json_string(fmt::format("{:f}", figure->value)));
    put("metric-unit", json_string(figure->label));
  }
  out_.put("{" + members + "}\n");
}

}  // namespace phost
