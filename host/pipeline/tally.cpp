#include "pipeline/tally.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace phost {
namespace {

struct Reason {
  std::string_view name;
  std::string_view remedy;  // empty if there is nothing to remedy
};

// In the order of PHOST_STACK_*.
constexpr Reason reasons[] = {
    {"none", ""},
    {"complete", ""},
    {"max-stack", ""},
    {"copy-too-short",
     "the stack is deeper than its copy; as root BPF copies up to 8 MiB, and --call-graph "
     "dwarf,BYTES sets the limit; for Go, try record --call-graph fp"},
    {"no-mapping",
     "a return address lies in no mapping; use --call-graph dwarf, or rebuild with "
     "-fno-omit-frame-pointer"},
    {"no-object",
     "the file is missing, changed or corrupt; supply the original with --symfs or 'phost "
     "buildid-cache --add'"},
    {"no-unwind-info",
     "nothing says how to leave that code; use --call-graph dwarf, install its -dbgsym package, or "
     "rebuild it with -fasynchronous-unwind-tables or -fno-omit-frame-pointer"},
    {"bad-frame",
     "the frame chain is broken; use --call-graph dwarf, or rebuild with -fno-omit-frame-pointer"},
    {"no-registers", "the thread had no user state, as during an exec or an exit"},
    {"branch-record-full",
     "the stack is deeper than the processor's record; try --stitch-lbr or --call-graph dwarf"},
    {"unverified", ""},
};

const Reason& reason_of(uint32_t end) {
  return reasons[end < std::size(reasons) ? end : uint32_t{PHOST_STACK_UNVERIFIED}];
}

std::string_view remedy_for(uint32_t end, const phost_object* last) {
  if (end == PHOST_STACK_NO_UNWIND_INFO && last != nullptr &&
      last->kind == PHOST_OBJECT_ANONYMOUS) {
    return "generated code must keep frame pointers; run Java with -XX:+PreserveFramePointer";
  }
  return reason_of(end).remedy;
}

}  // namespace

std::string_view stack_end_name(uint32_t end) { return reason_of(end).name; }

bool is_cut_short(uint32_t end) { return !reason_of(end).remedy.empty(); }

void Tally::count_stack(const Event& event) {
  ++stacks_;
  if (is_cut_short(event.stack_end)) {
    ++incomplete_;
    ++stops_[{event.stack_end, event.frames.empty() ? nullptr : event.frames.back().object}];
  }
}

std::vector<std::string> Tally::summary() const {
  constexpr size_t most_reasons = 3;
  std::vector<std::string> lines;
  if (lost_ != 0) {
    lines.push_back(
        fmt::format("{} events were lost while they were captured; next time capture fewer, or "
                    "give the kernel a larger buffer with -m",
                    lost_));
  }
  if (incomplete_ == 0) {
    return lines;
  }
  lines.push_back(
      fmt::format("{} of {} stacks ({:.2f}%) are incomplete", incomplete_, stacks_,
                  100.0 * static_cast<double>(incomplete_) / static_cast<double>(stacks_)));
  std::vector<std::pair<decltype(stops_)::key_type, uint64_t>> worst(stops_.begin(), stops_.end());
  std::ranges::stable_sort(worst, std::greater(), [](const auto& stop) { return stop.second; });
  worst.resize(std::min(worst.size(), most_reasons));
  for (const auto& [where, count] : worst) {
    lines.push_back(
        fmt::format("  {} end with {}{}: {}", count, stack_end_name(where.first),
                    where.second != nullptr ? fmt::format(" in {}", where.second->path) : "",
                    remedy_for(where.first, where.second)));
  }
  return lines;
}

}  // namespace phost
