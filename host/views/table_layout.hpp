// The columns of perf's tables: numbers, then the sort keys.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "profile/sort_keys.hpp"
#include "text/buffer.hpp"
#include "text/output.hpp"

namespace phost {

// As in perf, a share is red from one percentage on, and green from the other.
constexpr double hot_percent = 5;
constexpr double warm_percent = 0.5;
std::string coloured(const std::string& text, double percent);
// --stdio-color.
void define_colour(Options& options, Output& output);

class TableLayout {
 public:
  // With a separator, cells are not aligned.
  explicit TableLayout(std::string separator) : separator_(std::move(separator)) {}

  void add_number(std::string heading, size_t width);
  void add_keys(const SortOrder& sort);
  // Widens the keys' columns for one row's cells.
  void fit_keys(std::span<const std::string> cells);

  [[nodiscard]] std::vector<std::string> headings() const;
  void put_cells(TextBuffer& out, std::vector<std::string> cells) const;
  // Whole lines.
  void put_headings(TextBuffer& out) const;
  void put_row(TextBuffer& out, std::vector<std::string> cells) const;

 private:
  struct Column {
    std::string heading;
    size_t width;
    bool is_number;
  };

  std::string separator_;
  std::vector<Column> columns_;
};

}  // namespace phost
