// Whether values name one of a few paths.
#pragma once

#include <string>
#include <vector>

#include "values/captures.hpp"
#include "values/emitter.hpp"

namespace phost {

// A path matches as it was given, or joined to the directory descriptor before it. A descriptor
// matches by what it refers to.
class PathMatcher : public Emitter<PathMatcher> {
 public:
  // Each path also stands for its absolute form, and for where its links lead now.
  PathMatcher(const std::vector<std::string>& paths, const Captures& captures);

  void reset();
  // The descriptors that follow are results.
  void reach_result() { when_ = PHOST_AT_EXIT; }
  [[nodiscard]] bool matched() const { return matched_; }

  void on_number(uint64_t value, uint32_t style);
  void on_bytes(std::string_view data, uint32_t style, bool cut);
  void on_key(Name /*name*/) {}
  void on_enumeration(uint64_t /*value*/, const phost_names& /*names*/) { directory_ = {}; }
  void on_flags(uint64_t /*bits*/, const phost_names& /*names*/) {}
  void on_word(Name /*name*/) { directory_ = {}; }
  void on_begin(uint32_t /*container*/, std::string_view /*name*/) {}
  void on_end() {}
  void on_truncated() {}
  void on_remark(std::string_view /*text*/) {}

 private:
  void compare(std::string_view path);

  std::vector<std::string> paths_;
  const Captures& captures_;
  std::string_view directory_;
  std::string joined_;
  uint32_t when_ = PHOST_AT_ENTRY;
  bool matched_ = false;
};

}  // namespace phost
