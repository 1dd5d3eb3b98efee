#include "commands/diff/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/values.hpp"
#include "profile/event_traits.hpp"
#include "text/escape.hpp"
#include "views/graph_text.hpp"

namespace phost {
namespace {

using Method = ComparisonOptions::Method;

const Profile::Sums* counterpart(const Profile& profile, const phost_event_type& type) {
  const Profile::Sums* found = nullptr;
  for (const Profile::Sums& sums : profile.events()) {
    if (std::strcmp(sums.type->name, type.name) == 0 ||
        (found == nullptr && count_the_same(*sums.type, type))) {
      found = &sums;
    }
  }
  return found;
}

// One event's rows. A row has a period for each profile, which is 0 where it has no samples.
class Comparison {
 public:
  using Periods = std::vector<uint64_t>;
  using Rows = std::map<std::vector<std::string>, Periods>;

  Comparison(const ComparisonOptions& options, size_t profiles)
      : options_(options), wholes_(profiles) {}

  void add(size_t profile, const Histogram& histogram, uint64_t whole) {
    wholes_[profile] = whole;
    for (const Histogram::Row& row : histogram.rows()) {
      rows_.try_emplace(row.cells, wholes_.size()).first->second[profile] = row.self.period;
    }
  }

  void put(BufferedOutput& out, const SortOrder& sort, const ReportStyle& style) const {
    TableLayout layout = number_columns(style);
    layout.add_keys(sort);
    std::vector<const Rows::value_type*> shown;
    for (const auto& row : rows_) {
      if (row.second[0] != 0 || !options_.baseline_only) {
        shown.push_back(&row);
        layout.fit_keys(row.first);
      }
    }
    std::ranges::stable_sort(shown, std::greater(), [&](auto* row) { return rank(row->second); });
    if (!style.quiet) {
      layout.put_headings(out);
    }
    for (const auto* row : shown) {
      std::vector<std::string> cells;
      for (size_t profile = 0; profile < wholes_.size(); ++profile) {
        cells.push_back(cell(row->second, profile));
        if (options_.show_period) {
          cells.push_back(std::to_string(row->second[profile]));
        }
      }
      cells.insert(cells.end(), row->first.begin(), row->first.end());
      layout.put_row(out, std::move(cells));
      out.flush_if_full();
    }
  }

 private:
  [[nodiscard]] TableLayout number_columns(const ReportStyle& style) const {
    constexpr const char* headings[] = {"Delta", "Delta Abs", "Ratio", "Weighted diff"};
    TableLayout layout(style.separator);
    for (size_t profile = 0; profile < wholes_.size(); ++profile) {
      const std::string suffix = wholes_.size() > 2 ? fmt::format("/{}", profile) : "";
      if (profile == 0) {
        layout.add_number("Baseline" + suffix, 8);
      } else {
        layout.add_number(headings[static_cast<int>(options_.method)] + suffix,
                          options_.method >= Method::ratio ? 14 : 8);
      }
      if (options_.show_period) {
        layout.add_number((profile == 0 ? "Base period" : "Period") + suffix, 14);
      }
    }
    return layout;
  }

  // The baseline's share, or how another profile differs. A ratio to nothing has no value.
  [[nodiscard]] std::optional<double> value(const Periods& periods, size_t profile) const {
    const double share = percentage(periods[profile], wholes_[profile]);
    if (profile == 0 || options_.method < Method::ratio) {
      return profile == 0 ? share : share - percentage(periods[0], wholes_[0]);
    }
    if (periods[0] == 0) {
      return std::nullopt;
    }
    const auto before = static_cast<double>(periods[0]);
    const auto after = static_cast<double>(periods[profile]);
    return options_.method == Method::ratio ? after / before
                                            : after * static_cast<double>(options_.weights[1]) -
                                                  before * static_cast<double>(options_.weights[0]);
  }

  [[nodiscard]] std::pair<double, uint64_t> rank(const Periods& periods) const {
    const double found = value(periods, options_.order).value_or(-HUGE_VAL);
    return {options_.method == Method::delta_abs ? std::abs(found) : found, periods[0]};
  }

  [[nodiscard]] std::string cell(const Periods& periods, size_t profile) const {
    const std::optional<double> found = value(periods, profile);
    if (periods[0] == 0 && periods[profile] == 0) {
      return "";
    }
    if (!found) {
      return "N/A";
    }
    if (profile == 0) {
      return fmt::format("{:.2f}%", *found);
    }
    return options_.method < Method::ratio
               ? fmt::format("{:+.2f}%", *found)
               : fmt::format("{:.{}f}", *found, options_.method == Method::ratio ? 6 : 0);
  }

  const ComparisonOptions& options_;
  Periods wholes_;
  Rows rows_;
};

}  // namespace

void ComparisonOptions::define(Options& options) {
  options.value({'c', "compute"}, "METHOD", "delta-abs (the default), delta, ratio or wdiff:W1,W2",
                [this](const std::string& text) {
                  const size_t colon = std::min(text.find(':'), text.size());
                  method = static_cast<Method>(parse_choice(
                      text.substr(0, colon), {"delta", "delta-abs", "ratio", "wdiff"}));
                  const auto given = split_list(text.substr(std::min(colon + 1, text.size())));
                  if (given.size() != (method == Method::wdiff ? 2 : 0)) {
                    throw Error(PHOST_BAD_INPUT, "wdiff takes two weights, and the others none");
                  }
                  std::ranges::transform(given, weights, [](const auto& each) {
                    return parse_number(each, INT32_MAX);
                  });
                });
  options.number({'o', "order"}, "order rows by this recording's column; the baseline is 0 (1)",
                 order);
  options.flag({'p', "period"}, "add columns with the sums of the periods", show_period);
  options.flag({'b', "baseline-only"}, "only rows that the baseline has", baseline_only);
}

size_t print_comparison(const Output& output, const std::deque<Profile>& profiles,
                        std::span<const std::string> names, const HistogramOptions& table,
                        const ReportStyle& style, const ComparisonOptions& options) {
  BufferedOutput out(output);
  size_t printed = 0;
  for (const Profile::Sums& base : profiles.front().events()) {
    Comparison comparison(options, profiles.size());
    size_t having = 0;
    uint64_t samples = 0;
    for (size_t index = 0; index < profiles.size(); ++index) {
      if (const auto* sums = index == 0 ? &base : counterpart(profiles[index], *base.type)) {
        comparison.add(index, Histogram(profiles[index], *sums, table), style.whole(*sums).period);
        samples += sums->total.samples;
        ++having;
      }
    }
    if (having < 2 || samples == 0) {
      continue;
    }
    out.put(printed++ != 0 ? "\n" : "");
    if (!style.quiet) {
      out.put(fmt::format("# Event '{}'\n#\n", printable(base.type->name)));
      for (size_t index = 0; names.size() > 2 && index < names.size(); ++index) {
        out.put(fmt::format("#  [{}] {}\n", index, printable(names[index])));
      }
    }
    comparison.put(out, table.sort, style);
  }
  out.flush();
  return printed;
}

}  // namespace phost
