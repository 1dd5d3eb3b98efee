#include "mapped_objects.hpp"

#include <phost/stack.h>
#include <sys/mman.h>

#include <utility>

#include "elf-object/build_id.hpp"

namespace phost::file {

MappedObjects::Object* MappedObjects::apply(const phost_event& event) {
  switch (event.kind) {
    case PHOST_EVENT_MAPPING:
      return map(event);
    case PHOST_EVENT_SAMPLE:
      touch(event);
      break;
    case PHOST_EVENT_EXEC:
      processes_.erase(event.pid);
      break;
    case PHOST_EVENT_FORK:
      if (event.pid != event.tid) {
        ++processes_[event.pid].other_threads;
      } else {
        const int32_t parent = static_cast<const phost_fork*>(event.detail)->parent_pid;
        processes_[event.pid] = Process{processes_[parent].by_end};
      }
      break;
    case PHOST_EVENT_GONE:
      if (event.pid != event.tid) {
        --processes_[event.pid].other_threads;
      } else if (processes_[event.pid].other_threads == 0) {
        processes_.erase(event.pid);
      }
      break;
    default:
      break;
  }
  return nullptr;
}

MappedObjects::Object* MappedObjects::map(const phost_event& event) {
  const auto& mapped = *static_cast<const phost_mapped*>(event.detail);
  const bool kernel = event.pid == -1;
  const std::string name(build_id_name(as_text(as_span(event.payload)), mapped.start, abi_));
  const bool file = name.starts_with('/') && !name.starts_with("//");
  if ((mapped.protection & PROT_EXEC) == 0 || !(kernel || file || name.starts_with("[vdso"))) {
    return nullptr;
  }
  const auto [known, added] =
      objects_.try_emplace(elf::to_hex(mapped.build_id) + name,
                           Object{{name, mapped.build_id, kernel ? kernel_mode : user_mode}});
  if (added) {
    mapped_.push_back(&known->second);
  }

  std::map<uint64_t, Range>& ranges = (kernel ? kernel_ : processes_[event.pid]).by_end;
  const uint64_t end = mapped.start + std::min(mapped.length, UINT64_MAX - mapped.start);
  for (auto old = ranges.upper_bound(mapped.start);
       old != ranges.end() && old->second.start < end;) {
    if (old->second.start < mapped.start) {
      ranges[mapped.start] = old->second;
    }
    old->second.start = end;
    old = old->first <= end ? ranges.erase(old) : ranges.end();
  }
  ranges.try_emplace(end, Range{mapped.start, &known->second});
  return &known->second;
}

void MappedObjects::touch(const phost_event& event) {
  const auto& sample = *static_cast<const phost_sample*>(event.detail);
  const Process& process = processes_[event.pid];
  touch((sample.flags & PHOST_SAMPLE_KERNEL) != 0 ? kernel_ : process, sample.ip);
  if (event.stack == nullptr) {
    return;
  }
  const phost_stack_sample& stack = *event.stack;
  for (const uint64_t address : std::span(stack.kernel_chain, stack.kernel_chain_count)) {
    touch(kernel_, address);
  }
  for (const uint64_t address : std::span(stack.user_chain, stack.user_chain_count)) {
    touch(process, address);
  }
  for (const phost_branch& branch : std::span(stack.branches, stack.branch_count)) {
    touch(process, branch.from);
    touch(process, branch.to);
  }
  // A stack copy can lead into any of them.
  if (stack.memory_count != 0) {
    for (const auto& [end, range] : process.by_end) {
      mark(range.object);
    }
  }
}

void MappedObjects::touch(const Process& process, uint64_t address) {
  const auto found = process.by_end.upper_bound(address);
  if (found != process.by_end.end() && found->second.start <= address) {
    mark(found->second.object);
  }
}

void MappedObjects::mark(Object* object) {
  if (!std::exchange(object->hit, true)) {
    hit_.push_back(object);
  }
}

}  // namespace phost::file
