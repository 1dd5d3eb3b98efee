// Counts in perf's three formats.
#pragma once

#include "commands/stat/count_plan.hpp"
#include "text/buffer.hpp"

namespace phost {

class CountText {
 public:
  struct Summary {
    std::string subject;
    Mean elapsed_s;
    Mean user_s;  // empty unless a workload ran to its end
    Mean system_s;
  };

  explicit CountText(const CountPlan& plan) : plan_(plan) {}

  // -x and -j.
  void define(Options& options);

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
  void put_rows(const CountTable& table);
  // A row has a line for each of its figures, or one without. Only the first shows the count.
  void put_plain(const Row& row, const Figure* figure, bool first);
  void put_separated(const Row& row, const Figure* figure, bool first);
  void put_json(const Row& row, const Figure* figure, bool first);

  const CountPlan& plan_;
  std::string separator_;
  bool json_ = false;

  std::optional<double> seconds_;  // of an interval
  uint64_t intervals_ = 0;
  bool repeated_ = false;
  bool has_cgroups_ = false;
  size_t unit_width_ = 4;
  TextBuffer out_;
};

}  // namespace phost
