#include "views/table_layout.hpp"

#include "cli/values.hpp"

namespace phost {

std::string coloured(const std::string& text, double percent) {
  if (percent < warm_percent) {
    return text;
  }
  return (percent >= hot_percent ? "\x1b[31m" : "\x1b[32m") + text + "\x1b[m";
}

void define_colour(Options& options, Output& output) {
  options.value({0, "stdio-color"}, "always|never|auto", "when to use colour (auto: on a terminal)",
                [&output](const std::string& text) {
                  constexpr std::optional<bool> choices[] = {true, false, std::nullopt};
                  output.choose_colour(choices[parse_choice(text, {"always", "never", "auto"})]);
                });
}

void TableLayout::add_number(std::string heading, size_t width) {
  width = std::max(width, heading.size());
  columns_.push_back({std::move(heading), width, true});
}

void TableLayout::add_keys(const SortOrder& sort) {
  for (const SortKey* key : sort) {
    columns_.push_back({std::string(key->heading), key->heading.size(), false});
  }
}

void TableLayout::fit_keys(std::span<const std::string> cells) {
  // One very long name should not push every other row's cells off the screen.
  constexpr size_t widest = 80;
  size_t index = columns_.size() - cells.size();
  for (const std::string& cell : cells) {
    size_t& width = columns_[index++].width;
    width = std::max(width, std::min(cell.size(), widest));
  }
}

std::vector<std::string> TableLayout::headings() const {
  std::vector<std::string> texts(columns_.size());
  std::ranges::transform(columns_, texts.begin(), &Column::heading);
  return texts;
}

void TableLayout::put_cells(TextBuffer& out, std::vector<std::string> cells) const {
  for (size_t index = 0; index < cells.size(); ++index) {
    std::string& cell = cells[index];
    const Column& column = columns_[index];
    out.put(index == 0 ? "" : separator_.empty() ? "  " : std::string_view(separator_));
    size_t padding = column.width - std::min(column.width, cell.size());
    if (!separator_.empty()) {
      // As in perf, a separator inside a name becomes a dot.
      for (size_t at = 0; (at = cell.find(separator_, at)) != std::string::npos; ++at) {
        cell.replace(at, separator_.size(), 1, '.');
      }
      padding = 0;
    }
    out.put_repeated(' ', column.is_number ? padding : 0);
    out.put(cell);
    out.put_repeated(' ', column.is_number || index + 1 == cells.size() ? 0 : padding);
  }
}

void TableLayout::put_headings(TextBuffer& out) const {
  out.put("# ");
  put_cells(out, headings());
  if (separator_.empty()) {
    std::vector<std::string> dots(columns_.size());
    std::ranges::transform(columns_, dots.begin(),
                           [](const Column& column) { return std::string(column.width, '.'); });
    out.put("\n# ");
    put_cells(out, std::move(dots));
    out.put("\n#");
  }
  out.put('\n');
}

void TableLayout::put_row(TextBuffer& out, std::vector<std::string> cells) const {
  out.put(separator_.empty() ? "  " : "");
  put_cells(out, std::move(cells));
  out.put('\n');
}

}  // namespace phost
