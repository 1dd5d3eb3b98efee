#include "jit/perf_map.hpp"

#include <sys/stat.h>

#include <charconv>
#include <elf-object/regular_file.hpp>
#include <procfs/kernel_file.hpp>

namespace phost::symbols {
namespace {

constexpr uint64_t largest_map = 1 << 30;
constexpr uint64_t longest_line = 1 << 20;

std::string_view trimmed(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r") + 1);
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t")));
}

// Java writes "0x" before its numbers, and Node does not.
std::optional<uint64_t> take_number(std::string_view& line) {
  line = trimmed(line);
  line.remove_prefix(line.starts_with("0x") ? 2 : 0);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), value, 16);
  line.remove_prefix(end - line.data());
  const bool whole = error == std::errc() && (line.starts_with(' ') || line.starts_with('\t'));
  return whole ? std::optional(value) : std::nullopt;
}

}  // namespace

bool PerfMap::update(Names& names) {
  struct stat status{};
  fstat(file_.get(), &status);
  const uint64_t size = std::min<uint64_t>(status.st_size, largest_map);
  const timespec before = std::exchange(modified_, status.st_mtim);
  if (std::exchange(size_, size) == size && before.tv_sec == modified_.tv_sec &&
      before.tv_nsec == modified_.tv_nsec) {
    return status.st_nlink != 0;
  }
  if (was_rewritten()) {
    code_ = {};
    consumed_ = 0;
    tail_.clear();
  }
  for (std::string chunk; consumed_ < size;) {
    chunk.resize(std::min(size - consumed_, longest_line));
    if (!elf::read_at(file_.get(), consumed_, chunk.data(), chunk.size())) {
      break;
    }
    // The rest of a line may be on its way.
    const bool last = finished_ && consumed_ + chunk.size() == size;
    const std::string_view whole(chunk.data(), last ? chunk.size() : chunk.rfind('\n') + 1);
    if (whole.empty()) {
      break;
    }
    for (std::string_view lines = whole; !lines.empty();) {
      add_line(procfs::take_until(lines, '\n'), names);
    }
    consumed_ += whole.size();
    tail_ = whole.substr(whole.size() - std::min<size_t>(whole.size(), 256));
  }
  return status.st_nlink != 0;
}

// Java writes the whole map afresh each time that it is asked.
bool PerfMap::was_rewritten() const {
  std::string now(tail_.size(), '\0');
  return !elf::read_at(file_.get(), consumed_ - tail_.size(), now.data(), now.size()) ||
         now != tail_;
}

void PerfMap::add_line(std::string_view line, Names& names) {
  const std::optional<uint64_t> start = take_number(line);
  const std::optional<uint64_t> size = take_number(line);
  if (start && size) {
    code_.add({.start = *start, .size = *size, .name = names.keep(demangle(trimmed(line)))});
  }
}

}  // namespace phost::symbols
