#include "program_attachment.hpp"

#include <sys/ioctl.h>

#include "background_close.hpp"
#include "procfs/bpf_call.hpp"
#include "procfs/tasks.hpp"
#include "scope.hpp"

namespace phost::perf {
namespace {

// The link holds the event open. A cookie needs one, and Linux 5.15.
Descriptor link_program(const EventType& type, int event, int program, uint64_t cookie) {
  Descriptor link(procfs::bpf(BPF_LINK_CREATE, [&](bpf_attr& request) {
    request.link_create.prog_fd = program;
    request.link_create.target_fd = event;
    request.link_create.attach_type = BPF_PERF_EVENT;
    request.link_create.perf_event.bpf_cookie = cookie;
  }));
  if (!link) {
    throw os_error("cannot attach a BPF program to the event '" + type.label + "'");
  }
  return link;
}

// A probe's program runs on every processor and in every process that the probe is set in,
// wherever its event counts. The kernel sets it in one process, or else in all.
std::vector<Place> probe_places(const phost_target& target, const Scope& scope) {
  if (target.kind == PHOST_TARGET_SYSTEM || target.inherit != 0) {
    return {{.task = -1, .cpu = scope.cpus().front()}};
  }
  std::vector<Place> places;
  int32_t covered = 0;
  for (const procfs::Thread& thread : procfs::threads_of(target)) {
    if (std::exchange(covered, thread.pid) != thread.pid) {
      places.push_back({.task = thread.tid});
    }
  }
  // A kernel probe is set for all, so a second event would run the program twice.
  return places.size() == 1 ? places
                            : std::vector<Place>{{.task = -1, .cpu = scope.cpus().front()}};
}

}  // namespace

void attach_program(const EventType& type, const phost_target& target, int program,
                    uint64_t cookie) {
  Scope scope(target);
  perf_event_attr attr = type.attributes;
  // For bpf_get_stack, a precise event must collect its own chain.
  attr.sample_type = attr.precise_ip != 0 ? PERF_SAMPLE_CALLCHAIN : 0;
  attr.read_format = 0;
  attr.disabled = 1;
  const auto attach = [&](Descriptor event, bool enable) {
    if (event) {
      const int fd = event.get();
      type.attachments.push_back(std::move(event));
      type.attachments.push_back(link_program(type, fd, program, cookie));
      if (enable) {
        ::ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
      }
    }
  };

  if (type.kind == PHOST_TYPE_PROBE) {
    // The event itself stays disabled, since only its program is wanted.
    for (const Place& place : probe_places(target, scope)) {
      for (const ProbeSite& site : type.sites) {
        attach(scope.open_probe(type, site, attr, place), false);
      }
    }
    return;
  }
  for (const Scope::Task& task : scope.new_tasks()) {
    scope.adapt(attr, task);
    for (const int32_t cpu : scope.cpus_for(type)) {
      attach(scope.open(type.label, attr, scope.place(task, cpu)), scope.needs_enabling(task));
    }
  }
}

void detach_program(const EventType& type) {
  std::vector<Descriptor> attachments = std::exchange(type.attachments, {});
  if (type.kind != PHOST_TYPE_COUNTER) {
    close_in_background(std::move(attachments));
  }
}

}  // namespace phost::perf
