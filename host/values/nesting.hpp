// Where a writer is among the containers that a decoder has opened.
#pragma once

#include <array>
#include <cstdint>

#include "text/buffer.hpp"

namespace phost {

// Keeps the output well formed whatever order a decoder calls in. A key is written at once and
// taken back if no value follows it. Containers past the deepest level are flattened into it.
class Nesting {
 public:
  struct Level {
    uint32_t container;
    uint32_t count;  // of values or keys so far
    size_t opener;   // where its opening text starts in the output
    size_t content;  // and ends
  };

  void reset(Level root) {
    levels_[0] = root;
    depth_ = 0;
    flattened_ = 0;
    keyed_ = false;
  }

  Level& top() { return levels_[depth_]; }
  [[nodiscard]] uint32_t depth() const { return depth_; }

  // Whether a container can be opened. If not, the matching `leave` says so too.
  bool enter() {
    if (depth_ + 1 == levels_.size()) {
      ++flattened_;
      return false;
    }
    return true;
  }
  void push(Level level) { levels_[++depth_] = level; }
  bool leave() {
    if (flattened_ != 0) {
      --flattened_;
      return false;
    }
    return depth_ != 0;
  }
  Level pop() { return levels_[depth_--]; }

  // Call before writing a key and its separator.
  void start_key(TextBuffer& out) {
    drop_key(out);
    key_start_ = out.size();
    keyed_ = true;
  }
  void drop_key(TextBuffer& out) {
    if (keyed_) {
      out.truncate(key_start_);
      --top().count;
      keyed_ = false;
    }
  }
  [[nodiscard]] bool keyed() const { return keyed_; }
  // Whether a key was waiting for the value that now starts.
  bool use_key() {
    const bool waited = keyed_;
    keyed_ = false;
    return waited;
  }

 private:
  std::array<Level, 32> levels_{};
  uint32_t depth_ = 0;
  uint32_t flattened_ = 0;
  size_t key_start_ = 0;
  bool keyed_ = false;
};

}  // namespace phost
