#include "new_mappings.hpp"

#include <phost/cxx/source.hpp>

namespace phost::tracing {

std::vector<procfs::Mapping> NewMappings::all_new(const Tracee& tracee) {
  return keep_new(tracee.pid(), procfs::read_mappings(tracee.tid()).list);
}

std::vector<procfs::Mapping> NewMappings::after_call(const Tracee& tracee, Role role,
                                                     const Syscall& call, int64_t result) {
  const uint64_t* arguments = call.entry.arguments;
  if (role == Role::may_map_code) {
    return all_new(tracee);
  }
  if (role == Role::moves_mapping) {
    // Until a process that phost attached to has been read, any of its mappings may be code.
    const Known& known = processes_[tracee.pid()];
    const auto moved = known.upper_bound(arguments[0]);
    if (known.empty() || (moved != known.end() && moved->second.start <= arguments[0])) {
      return all_new(tracee);
    }
    return {};
  }
  // An mprotect that fails can have changed a part of its range.
  if ((role != Role::protects && (role != Role::maps || error_of(result) != 0)) ||
      (arguments[2] & PROT_EXEC) == 0) {
    return {};
  }
  if (processes_[tracee.pid()].empty()) {
    return all_new(tracee);
  }
  const uint64_t start = role == Role::protects     ? arguments[0]
                         : call.abi->word_size == 4 ? static_cast<uint32_t>(result)
                                                    : result;
  return keep_new(tracee.pid(), procfs::read_mappings_in(tracee.tid(), start, arguments[1]));
}

std::vector<procfs::Mapping> NewMappings::keep_new(int32_t pid,
                                                   std::vector<procfs::Mapping> found) {
  Known& known = processes_[pid];
  std::erase_if(found, [&](const procfs::Mapping& mapping) {
    const phost_mapped& detail = mapping.detail;
    const uint64_t end = detail.start + detail.length;
    auto old = known.upper_bound(detail.start);
    if (old != known.end() && std::memcmp(&old->second, &detail, sizeof detail) == 0) {
      return true;
    }
    while (old != known.end() && old->second.start < end) {
      old = known.erase(old);
    }
    known.emplace_hint(old, end, detail);
    return false;
  });
  return found;
}

}  // namespace phost::tracing
