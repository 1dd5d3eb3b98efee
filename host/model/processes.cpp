#include "model/processes.hpp"

#include <cstring>
#include <phost/cxx/address_space.hpp>
#include <phost/cxx/reader.hpp>

namespace phost {

const phost_object* Processes::apply(const phost_event& event) {
  switch (event.kind) {
    case PHOST_EVENT_MAPPING:
      return map(event);
    case PHOST_EVENT_EXEC:
      *thread(event.pid, event.tid).process = {.pid = event.pid, .may_be_in_exec = true};
      [[fallthrough]];
    case PHOST_EVENT_COMM: {
      // An exec from another thread brings the leader's id back to life.
      Thread& named = thread(event.pid, event.tid);
      std::memcpy(named.comm.data(), event.comm, sizeof event.comm);
      named.gone = false;
      break;
    }
    case PHOST_EVENT_FORK:
      fork(event);
      break;
    case PHOST_EVENT_GONE:
      retire(event);
      break;
    default:
      break;
  }
  return nullptr;
}

phost_frame Processes::any_frame(const phost_event& event, uint64_t address) {
  const phost_frame user = frame_at(space(event), address, 0);
  return user.object == nullptr && find_mapping(kernel_.view(), address) != nullptr
             ? kernel_frame(address, 0)
             : user;
}

phost_frame Processes::kernel_frame(uint64_t address, uint32_t flags) {
  const phost_mapping* mapping = find_mapping(kernel_.view(), address);
  return {address, address, mapping != nullptr ? mapping->object : objects_.kernel(),
          flags | PHOST_FRAME_KERNEL, 0};
}

Processes::Thread& Processes::thread(int32_t pid, int32_t tid) {
  Thread& found = threads_[tid];
  if (found.process && found.process->pid == pid) {
    return found;
  }
  Thread& leader = threads_[pid];
  if (!leader.process || leader.process->pid != pid) {
    leader = {std::make_shared<Process>(Process{.pid = pid})};
  }
  found = {leader.process, leader.comm};
  return found;
}

const phost_object* Processes::map(const phost_event& event) {
  const auto& mapped = *static_cast<const phost_mapped*>(event.detail);
  // The kernel's own mapping can reach the very end of the address space.
  const uint64_t end = mapped.start + std::min(mapped.length, UINT64_MAX - mapped.start);
  phost_mapping mapping{mapped.start, end, mapped.offset, nullptr};
  if (event.pid == -1) {
    mapping.object = objects_.mapped(event);
    kernel_.map(mapping);
    return mapping.object;
  }

  Process& process = *thread(event.pid, event.tid).process;
  const std::string_view path = as_text(as_span(event.payload));
  if ((mapped.protection & PROT_EXEC) == 0) {
    mapping.object = nullptr;
  } else if (Objects::is_generated(path)) {
    if (process.generated == nullptr) {
      process.generated = objects_.generated(event.pid, mapped.namespace_pid, nullptr);
    } else if (mapped.namespace_pid != 0 &&
               mapped.namespace_pid != process.generated->namespace_pid) {
      // A recorded jitdump came first, and its mapping does not hold the process's own pid.
      process.generated =
          objects_.generated(event.pid, mapped.namespace_pid, process.generated->jitdump);
    }
    mapping.object = process.generated;
    mapping.offset = mapping.start;
  } else {
    mapping.object = objects_.mapped(event);
    if (Objects::is_jitdump(path)) {
      const int32_t namespace_pid =
          process.generated != nullptr ? process.generated->namespace_pid : 0;
      const phost_object* generated = objects_.generated(event.pid, namespace_pid, mapping.object);
      process.space.replace(std::exchange(process.generated, generated), generated);
    }
  }
  process.space.map(mapping);
  return mapping.object;
}

void Processes::fork(const phost_event& event) {
  const auto& origin = *static_cast<const phost_fork*>(event.detail);
  Thread child = thread(origin.parent_pid, origin.parent_tid);
  child.gone = false;
  if (event.pid == event.tid && event.pid != origin.parent_pid) {
    child.process = std::make_shared<Process>(Process{event.pid, child.process->space});
  } else if (event.pid != origin.parent_pid) {
    child.process = thread(event.pid, event.pid).process;
  }
  threads_[event.tid] = std::move(child);
}

// Samples still arrive from a thread's last moments in the kernel, so it is forgotten only after
// many others have ended.
void Processes::retire(const phost_event& event) {
  constexpr size_t remembered = 1024;
  thread(event.pid, event.tid).gone = true;
  retired_.push_back(event.tid);
  if (retired_.size() <= remembered) {
    return;
  }
  if (const auto oldest = threads_.find(retired_.front());
      oldest != threads_.end() && oldest->second.gone) {
    threads_.erase(oldest);
  }
  retired_.pop_front();
}

}  // namespace phost
