#include "view.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace phost::browser {
namespace {

bool opens(const phost_outline_line* line) {
  return line != nullptr && (line->flags & PHOST_LINE_OPENS) != 0;
}

}  // namespace

// Without recursion, since an outline is as deep as the traced program's stacks.
void View::renew(phost_outline& outline) {
  struct Level {
    size_t parent;
    uint32_t path;
    uint32_t indent;
    bool single;
    uint64_t next;
  };
  rows_.clear();
  for (std::vector<Level> levels{{none, top, 0, false, 0}}; !levels.empty();) {
    const Level level = levels.back();
    const phost_outline_line* line = outline.line(
        &outline, level.parent != none ? rows_[level.parent].line : nullptr, levels.back().next++);
    if (line == nullptr) {
      levels.pop_back();
      continue;
    }
    if (level.parent == none && strcasestr(line->name, searched_.c_str()) == nullptr) {
      continue;
    }
    const Path path{level.path, line->key};
    if (is_new_ ? (line->flags & PHOST_LINE_START) != 0 : path == chosen_) {
      cursor_ = rows_.size();
    }
    const auto opened = opens(line) ? open_.find(path) : open_.end();
    rows_.push_back({line, level.parent, level.indent, opened != open_.end()});
    if (opened != open_.end()) {
      // A chain that does not fork stays in one column, or deep stacks would leave the screen.
      const bool single = outline.line(&outline, line, 1) == nullptr;
      levels.push_back({rows_.size() - 1, opened->second,
                        level.indent + (single && level.single ? 0 : 1), single, 0});
    }
  }
  is_new_ = false;
  cursor_ = std::min(cursor_, std::max<size_t>(rows_.size(), 1) - 1);
}

void View::move(ptrdiff_t rows) {
  if (!rows_.empty()) {
    go_to(std::clamp<ptrdiff_t>(static_cast<ptrdiff_t>(cursor_) + rows, 0, std::ssize(rows_) - 1));
  }
}

void View::open(phost_outline& outline, bool heaviest) {
  if (rows_.empty()) {
    return;
  }
  go_to(cursor_);
  uint32_t parent = chosen_.first;
  for (const phost_outline_line* line = current()->line; opens(line);) {
    const Path path{parent, line->key};
    parent = open_[path] = paths_(path);
    const bool goes_on = heaviest || outline.line(&outline, line, 1) == nullptr;
    line = goes_on ? outline.line(&outline, line, 0) : nullptr;
  }
  renew(outline);
}

void View::close(phost_outline& outline) {
  if (const Row* row = current(); row != nullptr && row->open) {
    go_to(cursor_);
    open_.erase(chosen_);
    renew(outline);
  } else if (row != nullptr && row->parent != none) {
    go_to(row->parent);
  }
}

void View::close_all(phost_outline& outline) {
  while (current() != nullptr && current()->parent != none) {
    cursor_ = current()->parent;
  }
  move(0);
  open_.clear();
  renew(outline);
}

void View::search(phost_outline& outline, std::string text) {
  searched_ = std::move(text);
  chosen_ = {top, ""};
  cursor_ = 0;
  renew(outline);
}

size_t View::scroll(size_t height) {
  if (cursor_ >= first_ + 2 * height || cursor_ + height < first_) {
    first_ = cursor_ - std::min(cursor_, height / 2);
  }
  first_ = std::min({first_, cursor_, rows_.size() - std::min(rows_.size(), height)});
  first_ = std::max(first_, cursor_ + 1 - std::min(cursor_ + 1, height));
  return first_;
}

// Of a row that is open.
uint32_t View::path_of(size_t row) {
  std::vector<const char*> keys;
  for (; row != none; row = rows_[row].parent) {
    keys.push_back(rows_[row].line->key);
  }
  uint32_t path = top;
  for (; !keys.empty(); keys.pop_back()) {
    path = paths_({path, keys.back()});
  }
  return path;
}

void View::go_to(size_t row) {
  cursor_ = row;
  chosen_ = {path_of(rows_[row].parent), rows_[row].line->key};
}

}  // namespace phost::browser
