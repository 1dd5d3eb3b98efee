#include "profile/sort_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/values.hpp"
#include "profile/names.hpp"

namespace phost {
namespace {

std::string symbol_text(const Site& site, const phost_location& function) {
  const char mode = is_kernel(site) ? 'k' : '.';
  if (function.symbol == nullptr) {
    return fmt::format("[{}] {:#018x}", mode, site.offset);
  }
  return fmt::format("[{}] {}{}", mode, function.symbol, function.inlined != 0 ? " (inlined)" : "");
}

std::string symbol_of(const Place& at) { return symbol_text(at.site, at.function); }
std::string object_of(const Place& at) { return short_object_name(at.site); }

std::string line_of(const Place& at) {
  if (at.line.file != nullptr) {
    return source_line(at.line, at.full_paths);
  }
  return at.function.symbol != nullptr
             ? fmt::format("{}+{}", at.function.symbol, at.function.symbol_offset)
             : fmt::format("{}[{:x}]", short_object_name(at.site), at.site.offset);
}

std::string file_of(const Place& at) {
  const std::string_view file = at.line.file != nullptr ? at.line.file : "??";
  return std::string(at.full_paths ? file : base_name(file));
}

constexpr SortKey keys[] = {
    {"comm", "Command", [](const Who& who) { return who.context.comm; }},
    // As in perf, "pid" is the thread's id.
    {"pid", "    Pid:Command",
     [](const Who& who) { return fmt::format("{:7}:{}", who.context.tid, who.last_comm); }, nullptr,
     Profile::thread_ids},
    {"tgid", "   Tgid", [](const Who& who) { return fmt::format("{:7}", who.context.pid); },
     nullptr, Profile::thread_ids},
    {"cpu", "CPU", [](const Who& who) { return fmt::format("{:03}", who.context.cpu); }, nullptr,
     Profile::cpus},
    {"dso", "Shared Object", nullptr, object_of},
    {"symbol", "Symbol", nullptr, symbol_of},
    {"srcline", "Source:Line", nullptr, line_of, 0, true},
    {"srcfile", "Source File", nullptr, file_of, 0, true},
    {"dso_from", "Source Shared Object", nullptr,
     [](const Place& at) { return short_object_name(*at.branch_source); }, Profile::branches},
    {"symbol_from", "Source Symbol", nullptr,
     [](const Place& at) {
       return symbol_text(*at.branch_source, at.branch_source->locations.back());
     },
     Profile::branches},
    {"dso_to", "Target Shared Object", nullptr, object_of, Profile::branches},
    {"symbol_to", "Target Symbol", nullptr, symbol_of, Profile::branches},
};

}  // namespace

SortOrder parse_sort_order(std::string_view names) {
  SortOrder order;
  for (const std::string& name : split_list(names)) {
    // Rows are always in order of overhead. A name can be shortened, as "sym" usually is.
    if (name == "overhead") {
      continue;
    }
    const SortKey* key = std::ranges::find_if(
        keys, [&](const SortKey& each) { return each.name.starts_with(name); });
    if (key == std::end(keys)) {
      std::string known;
      for (const SortKey& each : keys) {
        known += fmt::format("{}{}", known.empty() ? "" : ", ", each.name);
      }
      throw Error(PHOST_BAD_INPUT, fmt::format("unknown sort key '{}'", name),
                  "choose from " + known);
    }
    order.push_back(key);
  }
  return order;
}

}  // namespace phost
