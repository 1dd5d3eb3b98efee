#include "values/path_matcher.hpp"

#include <algorithm>
#include <filesystem>

namespace phost {

PathMatcher::PathMatcher(const std::vector<std::string>& paths, const Captures& captures)
    : paths_(paths), captures_(captures) {
  for (const std::string& path : paths) {
    std::error_code failure;
    const std::filesystem::path absolute = std::filesystem::absolute(path, failure);
    for (const auto& form : {absolute, std::filesystem::weakly_canonical(absolute, failure)}) {
      if (!form.empty()) {
        paths_.push_back(form.string());
      }
    }
  }
}

void PathMatcher::reset() {
  directory_ = {};
  when_ = PHOST_AT_ENTRY;
  matched_ = false;
}

void PathMatcher::compare(std::string_view path) {
  matched_ = matched_ || std::find(paths_.begin(), paths_.end(), path) != paths_.end();
}

void PathMatcher::on_number(uint64_t value, uint32_t style) {
  directory_ = {};
  if (style != PHOST_DESCRIPTOR) {
    return;
  }
  const phost_capture* target = captures_.descriptor(static_cast<int32_t>(value), when_);
  if (target != nullptr && target->kind == PHOST_CAPTURE_DESCRIPTOR) {
    directory_ = as_text(content_of(*target));
    compare(without_deleted_mark(directory_));
  }
}

void PathMatcher::on_bytes(std::string_view data, uint32_t style, bool cut) {
  if (style == PHOST_PATH && !cut) {
    compare(data);
    if (!directory_.empty() && !data.starts_with('/')) {
      compare(joined_.assign(directory_).append(directory_ == "/" ? "" : "/").append(data));
    }
  }
  directory_ = {};
}

}  // namespace phost
