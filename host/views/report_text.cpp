#include "views/report_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/values.hpp"
#include "text/escape.hpp"
#include "views/graph_text.hpp"

namespace phost {
namespace {

class Table {
 public:
  Table(BufferedOutput& out, const Histogram& histogram, const HistogramOptions& options,
        const ReportStyle& style, uint64_t whole, bool colour)
      : out_(out),
        histogram_(histogram),
        style_(style),
        graphs_(out, histogram, options.graph, whole),
        whole_(whole),
        colour_(colour && style.separator.empty()),
        rows_(histogram.rows().begin(),
              std::ranges::partition_point(histogram.rows(), [&](const Histogram::Row& row) {
                return percentage(row.total.period, whole) >= style.least_percent;
              })) {
    if (histogram.has_children()) {
      columns_.push_back({"Children", 8, true});
    }
    columns_.push_back({histogram.has_children() ? "Self" : "Overhead", 8, true});
    if (style.show_samples) {
      columns_.push_back({"Samples", 12, true});
    }
    if (style.show_period) {
      columns_.push_back({"Period", 12, true});
    }
    for (size_t key = 0; key < options.sort.size(); ++key) {
      const std::string_view heading = options.sort[key]->heading;
      size_t width = heading.size();
      for (const Histogram::Row& row : rows_) {
        width = std::max(width, std::min(row.cells[key].size(), widest));
      }
      columns_.push_back({heading, width, false});
    }
  }

  void put_headings() {
    std::vector<std::string> headings;
    std::vector<std::string> dots;
    for (const Column& column : columns_) {
      headings.emplace_back(column.heading);
      dots.emplace_back(column.width, '.');
    }
    put_line("# ", headings);
    if (style_.separator.empty()) {
      put_line("# ", dots);
      out_.put("#\n");
    }
  }

  void put_rows() {
    for (const Histogram::Row& row : rows_) {
      std::vector<std::string> cells;
      if (histogram_.has_children()) {
        cells.push_back(share(row.total));
      }
      cells.push_back(share(row.self));
      if (style_.show_samples) {
        cells.push_back(std::to_string(row.self.samples));
      }
      if (style_.show_period) {
        cells.push_back(std::to_string(row.self.period));
      }
      cells.insert(cells.end(), row.cells.begin(), row.cells.end());
      put_line(style_.separator.empty() ? "  " : "", cells);
      if (histogram_.has_graphs()) {
        graphs_.put(row);
      }
    }
  }

 private:
  // One very long name should not push every other row's cells off the screen.
  static constexpr size_t widest = 80;

  struct Column {
    std::string_view heading;
    size_t width;
    bool is_number;
  };

  [[nodiscard]] std::string share(Weight weight) const {
    const double percent = percentage(weight.period, whole_);
    if (colour_ && percent >= 0.5) {
      return fmt::format("\x1b[{}m{:7.2f}%\x1b[m", percent >= 5 ? 31 : 32, percent);
    }
    return fmt::format("{:.2f}%", percent);
  }

  void put_line(std::string_view start, std::span<std::string> cells) {
    const std::string& separator = style_.separator;
    for (size_t index = 0; index < cells.size(); ++index) {
      std::string& cell = cells[index];
      const Column& column = columns_[index];
      out_.put(index == 0 ? start : separator.empty() ? "  " : std::string_view(separator));
      size_t padding = column.width - std::min(column.width, cell.size());
      if (!separator.empty()) {
        // As in perf, a separator inside a name becomes a dot.
        for (size_t at = 0; (at = cell.find(separator, at)) != std::string::npos; ++at) {
          cell.replace(at, separator.size(), 1, '.');
        }
        padding = 0;
      }
      out_.put_repeated(' ', column.is_number ? padding : 0);
      out_.put(cell);
      out_.put_repeated(' ', column.is_number || index + 1 == cells.size() ? 0 : padding);
    }
    out_.put('\n');
    out_.flush_if_full();
  }

  BufferedOutput& out_;
  const Histogram& histogram_;
  const ReportStyle& style_;
  GraphText graphs_;
  uint64_t whole_;
  bool colour_;
  std::span<const Histogram::Row> rows_;
  std::vector<Column> columns_;
};

}  // namespace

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

void ReportText::finish() {
  BufferedOutput out(output_);
  if (!style_.quiet) {
    out.put(fmt::format("#\n# Total Lost Samples: {}\n#\n", profile_.lost()));
  }
  for (const Profile::Sums& sums : profile_.events()) {
    if (sums.total.samples == 0) {
      continue;
    }
    const Weight whole = style_.relative ? sums.selected : sums.total;
    const Histogram histogram(profile_, sums, options_);
    Table table(out, histogram, options_, style_, whole.period, output_.wants_colour());
    if (!style_.quiet) {
      out.put(fmt::format("# {}: {}  of event '{}'\n# Event count (approx.): {}\n#\n",
                          (profile_.detail() & Profile::branches) != 0 ? "Branches" : "Samples",
                          whole.samples, printable(sums.type->name), whole.period));
      table.put_headings();
    }
    table.put_rows();
    out.put("\n\n");
  }
  out.flush();
}

}  // namespace phost
