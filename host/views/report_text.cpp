#include "views/report_text.hpp"

#include <fmt/core.h>

#include "cli/values.hpp"
#include "text/escape.hpp"
#include "views/graph_text.hpp"

namespace phost {

void ReportStyle::define(Options& options) {
  options.flag({'n', "show-nr-samples"}, "add a column with the number of samples", show_samples);
  options.flag({0, "show-total-period"}, "add a column with the sum of the periods", show_period);
  options.flag({'q', "quiet"}, "leave out headings and comments", quiet);
  options.text({'t', "field-separator"}, "TEXT", "put this between cells, and no padding",
               separator);
  options.value({0, "percentage"}, "absolute|relative",
                "of all samples (the default), or of those that pass the filters",
                [this](const std::string& text) {
                  relative = parse_choice(text, {"absolute", "relative"}) == 1;
                });
}

void ReportStyle::define_limit(Options& options, GraphOptions& graph) {
  options.value({0, "percent-limit"}, "PERCENT", "leave out rows and branches below this share",
                [this, &graph](const std::string& text) {
                  graph.least_percent = least_percent = parse_decimal(text);
                });
}

ReportTable::ReportTable(const Histogram& histogram, const SortOrder& sort,
                         const ReportStyle& style, uint64_t whole, bool colour)
    : layout(style.separator),
      style_(style),
      whole_(whole),
      children_(histogram.has_children()),
      colour_(colour && style.separator.empty()) {
  const auto end = std::ranges::partition_point(histogram.rows(), [&](const Histogram::Row& row) {
    return percentage(row.total.period, whole) >= style.least_percent;
  });
  rows = {histogram.rows().data(),
          std::min<size_t>(end - histogram.rows().begin(), style.most_rows)};
  if (children_) {
    layout.add_number("Children", 8);
  }
  layout.add_number(children_ ? "Self" : "Overhead", 8);
  if (style.show_samples) {
    layout.add_number("Samples", 12);
  }
  if (style.show_period) {
    layout.add_number("Period", 12);
  }
  layout.add_keys(sort);
  for (const Histogram::Row& row : rows) {
    layout.fit_keys(row.cells);
  }
}

std::vector<std::string> ReportTable::cells(const Histogram::Row& row) const {
  std::vector<std::string> texts;
  if (children_) {
    texts.push_back(share(row.total));
  }
  texts.push_back(share(row.self));
  if (style_.show_samples) {
    texts.push_back(std::to_string(row.self.samples));
  }
  if (style_.show_period) {
    texts.push_back(std::to_string(row.self.period));
  }
  texts.insert(texts.end(), row.cells.begin(), row.cells.end());
  return texts;
}

std::string ReportTable::share(Weight weight) const {
  const double percent = percentage(weight.period, whole_);
  const std::string text = fmt::format("{:{}.2f}%", percent, colour_ ? 7 : 1);
  return colour_ ? coloured(text, percent) : text;
}

std::string describe_sums(const Profile& profile, const Profile::Sums& sums, Weight whole) {
  return fmt::format("{}: {}  of event '{}'",
                     (profile.detail() & Profile::branches) != 0 ? "Branches" : "Samples",
                     whole.samples, printable(sums.type->name));
}

void print_report(const Output& output, const Profile& profile, const HistogramOptions& options,
                  const ReportStyle& style) {
  BufferedOutput out(output);
  if (!style.quiet) {
    out.put(fmt::format("#\n# Total Lost Samples: {}\n#\n", profile.lost()));
  }
  for (const Profile::Sums& sums : profile.events()) {
    if (sums.total.samples == 0) {
      continue;
    }
    const Weight whole = style.whole(sums);
    const Histogram histogram(profile, sums, options);
    const ReportTable table(histogram, options.sort, style, whole.period, output.wants_colour());
    if (!style.quiet) {
      out.put(fmt::format("# {}\n# Event count (approx.): {}\n#\n",
                          describe_sums(profile, sums, whole), whole.period));
      table.layout.put_headings(out);
    }
    GraphText graphs(out, histogram, options.graph, whole.period);
    for (const Histogram::Row& row : table.rows) {
      table.layout.put_row(out, table.cells(row));
      out.flush_if_full();
      if (histogram.has_graphs()) {
        graphs.put(row);
      }
    }
    out.put("\n\n");
  }
  out.flush();
}

}  // namespace phost
