#include "generic_events.hpp"

#include <fmt/core.h>
#include <linux/hw_breakpoint.h>

#include <algorithm>
#include <span>

#include "procfs/kernel_file.hpp"
#include "syntax.hpp"

namespace phost::perf {
namespace {

using procfs::take_until;

struct Spellings {
  uint64_t value;
  std::string_view names;  // separated by spaces
};

constexpr Spellings hardware[] = {
    {PERF_COUNT_HW_CPU_CYCLES, "cycles cpu-cycles"},
    {PERF_COUNT_HW_INSTRUCTIONS, "instructions"},
    {PERF_COUNT_HW_CACHE_REFERENCES, "cache-references"},
    {PERF_COUNT_HW_CACHE_MISSES, "cache-misses"},
    {PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "branches branch-instructions"},
    {PERF_COUNT_HW_BRANCH_MISSES, "branch-misses"},
    {PERF_COUNT_HW_BUS_CYCLES, "bus-cycles"},
    {PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "stalled-cycles-frontend idle-cycles-frontend"},
    {PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "stalled-cycles-backend idle-cycles-backend"},
    {PERF_COUNT_HW_REF_CPU_CYCLES, "ref-cycles"},
};

constexpr Spellings software[] = {
    {PERF_COUNT_SW_CPU_CLOCK, "cpu-clock"},
    {PERF_COUNT_SW_TASK_CLOCK, "task-clock"},
    {PERF_COUNT_SW_PAGE_FAULTS, "page-faults faults"},
    {PERF_COUNT_SW_CONTEXT_SWITCHES, "context-switches cs"},
    {PERF_COUNT_SW_CPU_MIGRATIONS, "cpu-migrations migrations"},
    {PERF_COUNT_SW_PAGE_FAULTS_MIN, "minor-faults"},
    {PERF_COUNT_SW_PAGE_FAULTS_MAJ, "major-faults"},
    {PERF_COUNT_SW_ALIGNMENT_FAULTS, "alignment-faults"},
    {PERF_COUNT_SW_EMULATION_FAULTS, "emulation-faults"},
    {PERF_COUNT_SW_DUMMY, "dummy"},
    {PERF_COUNT_SW_BPF_OUTPUT, "bpf-output"},
    {PERF_COUNT_SW_CGROUP_SWITCHES, "cgroup-switches"},
};

constexpr Spellings caches[] = {
    {PERF_COUNT_HW_CACHE_L1D, "L1-dcache L1-data l1-d l1d"},
    {PERF_COUNT_HW_CACHE_L1I, "L1-icache L1-instruction l1-i l1i"},
    {PERF_COUNT_HW_CACHE_LL, "LLC L2"},
    {PERF_COUNT_HW_CACHE_DTLB, "dTLB d-tlb Data-TLB"},
    {PERF_COUNT_HW_CACHE_ITLB, "iTLB i-tlb Instruction-TLB"},
    {PERF_COUNT_HW_CACHE_BPU, "branch bpu btb bpc"},
    {PERF_COUNT_HW_CACHE_NODE, "node"},
};

constexpr Spellings cache_operations[] = {
    {PERF_COUNT_HW_CACHE_OP_READ, "load loads read"},
    {PERF_COUNT_HW_CACHE_OP_WRITE, "store stores write"},
    {PERF_COUNT_HW_CACHE_OP_PREFETCH, "prefetch prefetches speculative-read speculative-load"},
};

constexpr Spellings cache_results[] = {
    {PERF_COUNT_HW_CACHE_RESULT_ACCESS, "refs Reference ops access"},
    {PERF_COUNT_HW_CACHE_RESULT_MISS, "misses miss"},
};

// Removes a name from the start of the text, with the dash that joins it to more.
std::optional<uint64_t> take_name(std::string_view& text, std::span<const Spellings> table) {
  for (const Spellings& entry : table) {
    for (std::string_view names = entry.names; !names.empty();) {
      const std::string_view name = take_until(names, ' ');
      if (text == name ||
          (text.starts_with(name) && text.size() > name.size() + 1 && text[name.size()] == '-')) {
        text.remove_prefix(std::min(text.size(), name.size() + 1));
        return entry.value;
      }
    }
  }
  return std::nullopt;
}

std::optional<uint64_t> whole_name(std::string_view text, std::span<const Spellings> table) {
  const std::optional<uint64_t> value = take_name(text, table);
  return text.empty() ? value : std::nullopt;
}

// CACHE[-OPERATION][-RESULT]
std::optional<uint64_t> cache_config(std::string_view text) {
  const std::optional<uint64_t> cache = take_name(text, caches);
  const uint64_t operation = take_name(text, cache_operations).value_or(0);
  const uint64_t result = take_name(text, cache_results).value_or(0);
  return cache && text.empty() ? std::optional(*cache | operation << 8 | result << 16)
                               : std::nullopt;
}

}  // namespace

bool select_generic_event(std::string_view name, perf_event_attr& attr) {
  const auto select = [&](uint32_t type, std::optional<uint64_t> config) {
    if (config) {
      attr.type = type;
      attr.config = *config;
    }
    return config.has_value();
  };
  return select(PERF_TYPE_HARDWARE, whole_name(name, hardware)) ||
         select(PERF_TYPE_SOFTWARE, whole_name(name, software)) ||
         select(PERF_TYPE_HW_CACHE, cache_config(name)) ||
         (name.starts_with('r') && select(PERF_TYPE_RAW, parse_number(name.substr(1), 16)));
}

std::vector<GenericName> generic_names(uint32_t type) {
  std::vector<GenericName> all;
  if (type == PERF_TYPE_HW_CACHE) {
    for (Spellings cache : caches) {
      const std::string_view name = take_until(cache.names, ' ');
      for (Spellings operation : cache_operations) {
        const std::string_view singular = take_until(operation.names, ' ');
        all.push_back({fmt::format("{}-{}", name, take_until(operation.names, ' '))});
        all.push_back({fmt::format("{}-{}-misses", name, singular)});
      }
    }
    return all;
  }
  using Table = std::span<const Spellings>;
  for (Spellings event : type == PERF_TYPE_HARDWARE ? Table(hardware) : Table(software)) {
    all.push_back({std::string(take_until(event.names, ' ')), std::string(event.names)});
  }
  return all;
}

std::string_view select_breakpoint(std::string_view text, perf_event_attr& attr) {
  std::string_view length = take_until(text, ':');
  const std::optional<uint64_t> address = parse_number(take_until(length, '/'));
  attr.type = PERF_TYPE_BREAKPOINT;
  attr.bp_type = HW_BREAKPOINT_RW;
  if (text.find_first_of("rwx") == 0) {
    attr.bp_type = 0;
    for (const char letter : take_until(text, ':')) {
      if (letter != 'r' && letter != 'w' && letter != 'x') {
        throw bad_event(fmt::format("'{}' is no kind of access", letter), "use r, w, rw or x");
      }
      attr.bp_type |= letter == 'r'   ? HW_BREAKPOINT_R
                      : letter == 'w' ? HW_BREAKPOINT_W
                                      : HW_BREAKPOINT_X;
    }
  }
  const uint64_t usual = attr.bp_type == HW_BREAKPOINT_X ? sizeof(long) : 4;
  attr.bp_len = length.empty() ? usual : parse_number(length).value_or(0);
  if (!address || attr.bp_len == 0) {
    throw bad_event("a breakpoint's address and length must be numbers",
                    "write it as mem:ADDRESS[/LENGTH][:rwx]");
  }
  attr.bp_addr = *address;
  return text;
}

}  // namespace phost::perf
