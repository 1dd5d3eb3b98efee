// A profile as `perf report --stdio` prints it.
#pragma once

#include "profile/histogram.hpp"
#include "text/output.hpp"
#include "views/table_layout.hpp"

namespace phost {

struct ReportStyle {
  // -n, --show-total-period, -q, -t and --percentage.
  void define(Options& options);
  // --percent-limit, which limits the branches of graphs too.
  void define_limit(Options& options, GraphOptions& graph);
  // What percentages are of.
  [[nodiscard]] Weight whole(const Profile::Sums& sums) const {
    return relative ? sums.selected : sums.total;
  }

  bool show_samples = false;
  bool show_period = false;
  bool quiet = false;     // no comments
  bool relative = false;  // percentages are of the selected samples, not of all
  double least_percent = 0;
  uint64_t most_rows = UINT64_MAX;
  std::string separator;  // between cells, instead of aligning them
};

// The rows of a histogram that a style shows, and their columns.
class ReportTable {
 public:
  ReportTable(const Histogram& histogram, const SortOrder& sort, const ReportStyle& style,
              uint64_t whole, bool colour);

  [[nodiscard]] std::vector<std::string> cells(const Histogram::Row& row) const;

  std::span<const Histogram::Row> rows;
  TableLayout layout;

 private:
  [[nodiscard]] std::string share(Weight weight) const;

  const ReportStyle& style_;
  uint64_t whole_;
  bool children_;
  bool colour_;
};

// Such as "Samples: 12  of event 'cycles'".
std::string describe_sums(const Profile& profile, const Profile::Sums& sums, Weight whole);

void print_report(const Output& output, const Profile& profile, const HistogramOptions& options,
                  const ReportStyle& style);

}  // namespace phost
