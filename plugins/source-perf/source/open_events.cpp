#include "open_events.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>

#include "kernel/background_close.hpp"
#include "procfs/tasks.hpp"
#include "sample_attr.hpp"

namespace phost::perf {
namespace {

// A thread that starts while its process is being covered may have inherited nothing, so the
// threads are listed again. Each round's newcomers are likelier to have had covered parents.
constexpr int max_rounds = 4;

bool may_watch_all_tasks() {
  perf_event_attr attr = dummy_attr();
  return static_cast<bool>(open_event(attr, {.task = -1, .cpu = online_cpus().front()}));
}

}  // namespace

bool has_probe(const phost_source_request& request) {
  return std::ranges::any_of(
      std::span(request.samples, request.sample_count),
      [](const phost_sample_request& sample) { return sample.type->kind == PHOST_TYPE_PROBE; });
}

OpenEvents::OpenEvents(const phost_host& host, const phost_source_request& request,
                       const RingSet& rings, RecordDecoder& decoder)
    : host_(host), rings_(rings), decoder_(decoder) {
  const phost_target& target = *request.target;
  if ((request.feeds & PHOST_FEED_MAPPINGS) != 0 || has_probe(request)) {
    track_changes(target);
  }
  if (request.sample_count == 0 && (request.feeds & PHOST_FEED_SWITCHES) == 0) {
    return;
  }

  Scope scope(target);
  std::vector<Plan*> inheritable;
  std::vector<Plan*> probes;
  if ((request.feeds & PHOST_FEED_SWITCHES) != 0) {
    // A thread that leaves a chosen processor can come back on any, but only those have rings.
    plans_.push_back({.name = "dummy", .attr = switch_tracker_attr(), .cpus = scope.cpus()});
    inheritable.push_back(&plans_.back());
  }
  for (const phost_sample_request& sample : std::span(request.samples, request.sample_count)) {
    const EventType& type = EventType::of(*sample.type);
    const Plan plan = {.name = type.label,
                       .attr = sample_attr(sample, request.abi),
                       .type = &type,
                       .cpus = scope.cpus_for(type)};
    for (const ProbeSite& site : type.sites) {
      probes.push_back(&plans_.emplace_back(plan));
      probes.back()->site = &site;
    }
    if (type.kind != PHOST_TYPE_PROBE) {
      inheritable.push_back(&plans_.emplace_back(plan));
    }
  }
  cover(scope, inheritable, target.kind != PHOST_TARGET_WORKLOAD);
  open_all(scope, probes, Scope::every_task);
}

OpenEvents::~OpenEvents() {
  disable();
  std::vector<Descriptor> slow;
  for (Opened& event : opened_) {
    if (event.plan->type != nullptr && event.plan->type->kind != PHOST_TYPE_COUNTER) {
      // Detached from its ring, it keeps no locked memory from the next run.
      ::ioctl(event.fd.get(), PERF_EVENT_IOC_SET_OUTPUT, -1);
      slow.push_back(std::move(event.fd));
    }
  }
  close_in_background(std::move(slow));
}

// A process's mappings change on any processor, in any of its threads, and before it joins a
// cgroup or becomes a user's. So the changes are followed more widely than the samples.
void OpenEvents::track_changes(const phost_target& target) {
  phost_target wide = target;
  wide.cpus = wide.tids = {};
  wide.cgroup = nullptr;
  std::vector<int32_t> pids(target.pids.ids, target.pids.ids + target.pids.count);
  if (target.tids.count != 0) {
    for (const procfs::Thread& thread : procfs::threads_of(target)) {
      if (pids.empty() || pids.back() != thread.pid) {
        pids.push_back(thread.pid);
      }
    }
    wide.pids = {pids.data(), pids.size()};
  }
  if (target.kind == PHOST_TARGET_SYSTEM && target.uid >= 0 && may_watch_all_tasks()) {
    wide.uid = -1;
  }
  Scope scope(wide);
  plans_.push_back({.name = "dummy",
                    .attr = change_tracker_attr(),
                    .channel = Channel::changes,
                    .cpus = scope.cpus()});
  cover(scope, {&plans_.back()}, target.kind != PHOST_TARGET_WORKLOAD);
  overlap_ = false;  // A change that is reported twice does no harm.
}

void OpenEvents::cover(Scope& scope, const std::vector<Plan*>& plans, bool may_grow) {
  for (int round = 0; round < (may_grow ? max_rounds : 1); ++round) {
    const std::vector<Scope::Task> tasks = scope.new_tasks();
    if (tasks.empty()) {
      break;
    }
    overlap_ = round > 0;
    for (const Scope::Task& task : tasks) {
      open_all(scope, plans, task);
    }
  }
}

void OpenEvents::open_all(const Scope& scope, const std::vector<Plan*>& plans,
                          const Scope::Task& task) {
  const size_t first = opened_.size();
  std::map<std::pair<const phost_event_type*, int32_t>, int> leaders;
  for (Plan* plan : plans) {
    const bool grouped = plan->type != nullptr && plan->site == nullptr;
    const phost_event_type* leader = grouped ? plan->type->leader : nullptr;
    for (const int32_t cpu : plan->cpus) {
      const auto found = leaders.find({leader, cpu});
      const int fd = open_one(scope, *plan, task, cpu, found != leaders.end() ? found->second : -1);
      if (leader != nullptr) {
        leaders.insert({{leader, cpu}, fd});
      }
    }
  }
  for (const Opened& event : std::span(opened_).subspan(first)) {
    if (event.leads && scope.needs_enabling(task)) {
      ::ioctl(event.fd.get(), PERF_EVENT_IOC_ENABLE, 0);
    }
  }
}

int OpenEvents::open_one(const Scope& scope, Plan& plan, const Scope::Task& task, int32_t cpu,
                         int group) {
  perf_event_attr& attr = plan.attr;
  scope.adapt(attr, task);
  if (group >= 0) {
    attr.disabled = attr.enable_on_exec = 0;
  }
  const Place place = scope.place(task, cpu);
  Descriptor event = plan.site != nullptr ? scope.open_probe(*plan.type, *plan.site, attr, place)
                                          : scope.open(plan.name, attr, place, group);
  if (!event) {
    return -1;
  }
  if (task.follows_threads && attr.inherit == 0) {
    host_.note(&host_, "this kernel is too old to follow new threads with :S or --no-inherit");
  }
  const int fd = event.get();
  opened_.push_back({std::move(event), &plan, group < 0});
  uint64_t id = 0;
  if (::ioctl(fd, PERF_EVENT_IOC_ID, &id) != 0 ||
      ::ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, rings_.ring_fd(plan.channel, cpu)) != 0) {
    throw os_error(fmt::format("cannot direct the event '{}' to its buffer", plan.name));
  }
  if (plan.type != nullptr) {
    set_filter(*plan.type, fd);
  }
  if (plan.stream == nullptr) {
    plan.stream = &decoder_.add_stream(attr, plan.type);
  }
  decoder_.add_id(*plan.stream, id);
  return fd;
}

void OpenEvents::disable() const {
  for (const Opened& event : opened_) {
    if (event.leads) {
      ::ioctl(event.fd.get(), PERF_EVENT_IOC_DISABLE, 0);
    }
  }
}

uint64_t OpenEvents::lost(Channel channel) const {
  uint64_t total = 0;
  std::array<uint64_t, 2048> words;  // the most that a group may give
  for (const Opened& event : opened_) {
    const uint64_t format = event.plan->attr.read_format;
    if (event.plan->channel == channel && (format & PERF_FORMAT_LOST) != 0 &&
        ::read(event.fd.get(), words.data(), sizeof words) > 0) {
      // [the group's size,] the value, [the id,] the lost count; a leader's own come first.
      total += words[1 + std::popcount(format & (PERF_FORMAT_GROUP | PERF_FORMAT_ID))];
    }
  }
  return total;
}

}  // namespace phost::perf
