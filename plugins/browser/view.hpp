// Where the user is in one page: which lines are open, what is searched for, and the cursor.
#pragma once

#include <phost/draft/browser.h>

#include <phost/cxx/numbering.hpp>
#include <string>
#include <vector>

namespace phost::browser {

// It goes by the keys of lines, so that it keeps its place while a live page is renewed.
class View {
 public:
  struct Row {
    const phost_outline_line* line;
    size_t parent;  // a row, or `none`
    uint32_t indent;
    bool open;
  };
  static constexpr size_t none = SIZE_MAX;

  // Reads the lines again. Must follow any change of theirs.
  void renew(phost_outline& outline);

  void move(ptrdiff_t rows);
  // Opens the line at the cursor, and the lines below it for as long as each is the only one. With
  // `heaviest`, it follows the first of several too.
  void open(phost_outline& outline, bool heaviest);
  // Closes the line at the cursor, or else goes to its parent.
  void close(phost_outline& outline);
  void close_all(phost_outline& outline);
  void search(phost_outline& outline, std::string text);
  // The first of `height` rows to show, among which is the cursor's.
  size_t scroll(size_t height);

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] size_t cursor() const { return cursor_; }
  [[nodiscard]] const Row* current() const { return rows_.empty() ? nullptr : &rows_[cursor_]; }
  [[nodiscard]] const std::string& searched() const { return searched_; }

 private:
  // A path is the number of its parent's path and a key. Only those that the user visits get one.
  using Path = std::pair<uint32_t, std::string>;
  static constexpr uint32_t top = UINT32_MAX;

  uint32_t path_of(size_t row);
  void go_to(size_t row);

  std::vector<Row> rows_;
  Numbering<Path> paths_;
  std::map<Path, uint32_t> open_;
  std::string searched_;
  Path chosen_{top, ""};  // the line that the cursor follows, if the user has moved it
  size_t cursor_ = 0;
  size_t first_ = 0;
  bool is_new_ = true;
};

}  // namespace phost::browser
