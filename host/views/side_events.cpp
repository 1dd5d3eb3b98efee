#include "views/side_events.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include <phost/cxx/reader.hpp>

#include "text/escape.hpp"

namespace phost {
namespace {

std::string mapping_text(const Event& event) {
  const auto& mapped = event.as<phost_mapped>();
  const auto letter = [&](uint32_t bit, char set) {
    return (mapped.protection & bit) != 0 ? set : '-';
  };
  const auto number = [](uint64_t value) { return value != 0 ? fmt::format("{:#x}", value) : "0"; };
  const std::string file =
      mapped.build_id.length != 0
          ? fmt::format("<{:02x}>",
                        fmt::join(Bytes(mapped.build_id.bytes, mapped.build_id.length), ""))
          : fmt::format("{:02x}:{:02x} {} 0", major(mapped.device), minor(mapped.device),
                        mapped.inode);
  return fmt::format("MMAP2 {}/{}: [{}({}) @ {} {}]: {}{}{}p {}", event.pid, event.tid,
                     number(mapped.start), number(mapped.length), number(mapped.offset), file,
                     letter(PROT_READ, 'r'), letter(PROT_WRITE, 'w'), letter(PROT_EXEC, 'x'),
                     printable(as_text(as_span(event.payload))));
}

std::string text_of(const Event& event) {
  switch (event.kind) {
    case PHOST_EVENT_MAPPING:
      return mapping_text(event);
    case PHOST_EVENT_COMM:
    case PHOST_EVENT_EXEC:
      return fmt::format("COMM{}: {}:{}/{}", event.kind == PHOST_EVENT_EXEC ? " exec" : "",
                         printable(event.name()), event.pid, event.tid);
    case PHOST_EVENT_FORK:
    case PHOST_EVENT_GONE: {
      const phost_fork family = event.detail != nullptr ? event.as<phost_fork>() : phost_fork{};
      return fmt::format("{}({}:{}):({}:{})", event.kind == PHOST_EVENT_FORK ? "FORK" : "EXIT",
                         event.pid, event.tid, family.parent_pid, family.parent_tid);
    }
    case PHOST_EVENT_SWITCH: {
      const uint32_t flags = event.as<phost_switch>().flags;
      return fmt::format("SWITCH {}{}", (flags & PHOST_SWITCH_OUT) != 0 ? "OUT" : "IN",
                         (flags & PHOST_SWITCH_PREEMPTED) != 0 ? " preempt" : "");
    }
    default:
      return fmt::format("LOST lost {}", event.as<phost_lost>().count);
  }
}

}  // namespace

void SideEvents::define(Options& options) {
  const auto add = [&](const std::string& name, const std::string& what, uint32_t kinds) {
    options.action({0, "show-" + name + "-events"}, "also show " + what,
                   [this, kinds](bool on) { kinds_ = on ? kinds_ | kinds : kinds_ & ~kinds; });
  };
  add("task", "forks, execs, new names and exits",
      1U << PHOST_EVENT_FORK | 1U << PHOST_EVENT_EXEC | 1U << PHOST_EVENT_COMM |
          1U << PHOST_EVENT_GONE);
  add("mmap", "new mappings", 1U << PHOST_EVENT_MAPPING);
  add("switch", "context switches", 1U << PHOST_EVENT_SWITCH);
  add("lost", "where events were lost", 1U << PHOST_EVENT_LOST);
}

void SideEvents::put(TextBuffer& out, const Event& event) {
  out.put("PERF_RECORD_" + text_of(event) + "\n");
}

}  // namespace phost
