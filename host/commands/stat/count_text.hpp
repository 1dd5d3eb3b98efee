// Counts in perf's three formats.
#pragma once

#include "commands/stat/count_plan.hpp"
#include "text/buffer.hpp"

namespace phost {

class CountText {
 public:
  struct Summary {
    std::string subject;
    std::vector<double> runs_s;
    Mean elapsed_s;
    Mean user_s;  // empty unless a workload ran to its end
    Mean system_s;
  };

  explicit CountText(const CountPlan& plan) : plan_(plan) {}

  // -x, -j, --table and the options that divide counts.
  void define(Options& options);
  [[nodiscard]] uint32_t division() const { return division_; }

  // Each text lives until the next call.
  std::string_view interval(const CountTable& table, double seconds);
  std::string_view whole(const CountTable& table, const Summary& summary);

 private:
  using Row = CountTable::Row;
  struct Figure {
    double value;
    std::string label;
  };

  [[nodiscard]] bool is_plain() const { return !json_ && separator_.empty(); }
  [[nodiscard]] std::vector<Figure> figures_beside(const Row& row, const CountTable& table) const;
  [[nodiscard]] bool shows_members() const {
    return division_ != PHOST_BY_CPU && division_ != PHOST_BY_THREAD;
  }
  [[nodiscard]] std::string part_column(std::string_view name, std::string_view members) const;
  void put_runs(const Summary& summary);
  void put_rows(const CountTable& table);
  // A row has a line for each of its figures, or one without. Only the first shows the count.
  void put_plain(const Row& row, const Figure* figure, bool first);
  void put_separated(const Row& row, const Figure* figure, bool first);
  void put_json(const Row& row, const Figure* figure, bool first);

  const CountPlan& plan_;
  std::string separator_;
  bool json_ = false;
  bool lists_runs_ = false;
  uint32_t division_ = PHOST_BY_NOTHING;

  std::optional<double> seconds_;  // of an interval
  uint64_t intervals_ = 0;
  bool after_intervals_ = false;
  bool repeated_ = false;
  bool has_cgroups_ = false;
  size_t unit_width_ = 4;
  TextBuffer out_;
};

}  // namespace phost
