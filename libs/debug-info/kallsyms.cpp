#include "debug-info/kallsyms.hpp"

#include <procfs/kernel_file.hpp>

namespace phost::symbols {
namespace {

using Line = Kallsyms::Line;

std::string_view take_word(std::string_view& line) {
  const auto is_space = [](char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r';
  };
  const auto* start = std::find_if_not(line.begin(), line.end(), is_space);
  const auto* end = std::find_if(start, line.end(), is_space);
  line = {end, line.end()};
  return {start, end};
}

// The linker's marks, such as "__sched_text_start", share an address with a function.
bool is_mark(const Kallsyms::Symbol& symbol) {
  const std::string_view name = symbol.name;
  return name.ends_with("text_start") || name.ends_with("text_end") || name == "_text" ||
         name == "_stext";
}

}  // namespace

// "ffffffff81000000 T name\t[module]"
std::vector<Line> Kallsyms::parse(std::string_view text) {
  std::vector<Line> lines;
  lines.reserve(text.size() / 32);
  while (!text.empty()) {
    std::string_view line = procfs::take_until(text, '\n');
    const auto address = procfs::leading_number<uint64_t>(take_word(line), 16);
    const std::string_view type = take_word(line);
    const std::string_view name = take_word(line);
    if (address != 0 && !name.empty() && name[0] != '$') {
      lines.push_back({address, {name, take_word(line), type[0]}});
    }
  }
  // The kernel's own come sorted, and a module's do not.
  const auto unsorted = std::ranges::is_sorted_until(lines, {}, &Line::address);
  std::ranges::sort(unsorted, lines.end(), {}, &Line::address);
  std::ranges::inplace_merge(lines, unsorted, {}, &Line::address);
  return lines;
}

bool Kallsyms::Symbol::starts_code() const {
  return std::string_view("tTwW").contains(type) && name != "_etext" && name != "_einittext";
}

// The list has no sizes, so a function reaches to the next symbol. Where that is another's, or the
// code was allocated piece by piece, only the rest of the function's page is sure to be its own.
Kallsyms::Kallsyms(std::string text) : text_(std::move(text)) {
  constexpr uint64_t page_mask = 4095;
  const std::vector<Line> lines = parse(text_);
  auto next = lines.begin();
  for (const Line& line : lines) {
    next = std::find_if(next, lines.end(),
                        [&](const Line& later) { return later.address > line.address; });
    if (!line.symbol.starts_code()) {
      continue;
    }
    const std::string_view module = line.symbol.module;
    uint64_t end = next != lines.end() ? next->address : UINT64_MAX;
    if (next == lines.end() || next->symbol.module != module || module == "[bpf]" ||
        module.starts_with("[__builtin__")) {
      end = std::min(end, (line.address | page_mask) + 1);
    }
    functions_.add(line.address, end, line.symbol);
  }
  functions_.sort();
}

// Of other aliases the first is taken, which is the one that the kernel itself prints.
const Kallsyms::Entry* Kallsyms::find(uint64_t address) const {
  return functions_.find(address, [](const Symbol& one, const Symbol& other) {
    return !is_mark(one) && is_mark(other);
  });
}

std::optional<uint64_t> Kallsyms::address_of(std::string_view name) const {
  for (const Entry& entry : functions_.entries()) {
    if (entry.value.name == name && entry.value.module.empty()) {
      return entry.start;
    }
  }
  return std::nullopt;
}

}  // namespace phost::symbols
