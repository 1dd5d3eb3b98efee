// The executable mappings of a running process, and of the kernel.
#pragma once

#include <phost/draft/event.h>

#include <optional>
#include <string>
#include <vector>

namespace phost::procfs {

struct Mapping {
  phost_mapped detail;
  std::string path;  // as perf_event would report it: "//anon" where there is no name
};

struct Mappings {
  std::vector<Mapping> list;
  bool timed_out = false;  // the list stops short
};

// Empty if the thread is gone or may not be inspected. A timeout of 0 sets no limit.
Mappings read_mappings(int32_t tid, uint32_t timeout_ms = 0);

// The executable ones that overlap a range. From Linux 6.11 on, this and the next take the same
// time however many mappings the process has.
std::vector<Mapping> read_mappings_in(int32_t tid, uint64_t start, uint64_t length);

// The mapping of any kind that holds an address.
std::optional<phost_mapped> mapping_at(int32_t tid, uint64_t address);

// "[kernel.kallsyms]_text" and a "[name]" for each module. Empty if their addresses are hidden.
std::vector<Mapping> kernel_mappings();

}  // namespace phost::procfs
