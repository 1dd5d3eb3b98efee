#include "counting_run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "events/resolver.hpp"

namespace phost::perf {

CountingRun::CountingRun(const phost_host& host, std::deque<Counter>& counters,
                         const phost_counting& counting)
    : host_(host),
      target_(*counting.target),
      flags_(counting.flags),
      cpus_(Scope(target_).cpus()),
      parts_(counting, cpus_, sysfs_root(host)),
      cgroups_(find_cgroups(counting)) {
  lay_out(counters);
  open_groups();
  report_failures();
  share_groups();
}

void CountingRun::lay_out(std::deque<Counter>& counters) {
  if (has(PHOST_COUNTING_EACH_CGROUP) || cgroups_.size() == 1) {
    for (size_t cgroup = 0; cgroup < cgroups_.size(); ++cgroup) {
      for (Counter& counter : counters) {
        lines_.push_back({&counter, cgroup});
      }
    }
    return;
  }
  if (cgroups_.size() > counters.size()) {
    throw Error(PHOST_BAD_INPUT, "-G names more cgroups than there are events",
                "use --for-each-cgroup to count every event in each of them");
  }
  cgroups_.resize(counters.size());
  for (size_t i = 0; i < counters.size(); ++i) {
    if (counters[i].follows && cgroups_[i].folder != cgroups_[i - 1].folder) {
      throw Error(PHOST_BAD_INPUT, "-G puts the events of one group in different cgroups",
                  "name the same cgroup for each event in the braces");
    }
    lines_.push_back({&counters[i], i});
  }
}

bool CountingRun::is_shared(const Line& line) const {
  return has(PHOST_COUNTING_SHARED) && !cgroups_[line.cgroup].folder.empty();
}

void CountingRun::open_groups() {
  std::map<const Counter*, const CounterGroup*> shared;
  for (auto line = lines_.begin(); line != lines_.end();) {
    const auto end = std::find_if(line + 1, lines_.end(),
                                  [](const Line& next) { return !next.counter->follows; });
    const CounterGroup* group = is_shared(*line) ? shared[line->counter] : nullptr;
    if (group == nullptr && line->counter->type) {
      std::vector<EventType*> members;
      std::transform(line, end, std::back_inserter(members),
                     [](const Line& member) { return member.counter->type.get(); });
      phost_target target = target_;
      const std::string& folder = cgroups_[line->cgroup].folder;
      target.cgroup = folder.empty() || is_shared(*line) ? nullptr : folder.c_str();
      group = &groups_.emplace_back(members, target, has(PHOST_COUNTING_DELAYED));
      if (is_shared(*line)) {
        shared[line->counter] = group;
      }
    }
    for (; line != end; ++line) {
      line->group = group;
    }
  }
}

void CountingRun::report_failures() {
  std::vector<const Error*> reasons;
  bool any_works = false;
  for (const Line& line : lines_) {
    if (line.group == nullptr) {
      continue;
    }
    line.counter->name = line.counter->type->label.c_str();
    const CounterGroup::Failure* failure = line.group->failure_of(*line.counter->type);
    any_works |= failure == nullptr;
    if (failure != nullptr && failure->reason) {
      reasons.push_back(&*failure->reason);
    }
  }
  for (const Error* reason : reasons) {
    if (!any_works && reason->status() == PHOST_NOT_PERMITTED) {
      throw Error(*reason);
    }
    host_.note(&host_, fmt::format("{}{}{}", reason->what(), reason->remedy().empty() ? "" : "; ",
                                   reason->remedy())
                           .c_str());
  }
}

void CountingRun::share_groups() {
  std::vector<phost_cpu_event> events;
  for (const Line& line : lines_) {
    if (line.group != nullptr && is_shared(line) &&
        first_shared_.emplace(line.group, events.size()).second) {
      for (const CounterGroup::Opened& event : line.group->opened()) {
        events.push_back({event.fd.get(), event.cpu});
      }
    }
  }
  if (events.empty()) {
    return;
  }
  // An entry for no cgroup is never read, but keeps the positions of the others.
  const auto any = std::ranges::max(cgroups_, {}, &Cgroup::folder);
  std::vector<const char*> folders;
  folders.reserve(cgroups_.size());
  for (const Cgroup& cgroup : cgroups_) {
    folders.push_back((cgroup.folder.empty() ? any : cgroup).folder.c_str());
  }
  divider_.emplace(host_, PHOST_CGROUP_COUNTERS_ID);
  check((*divider_)->watch, divider_->get(), events.data(), events.size(), folders.data(),
        folders.size());
  shared_events_ = events.size();
  shared_totals_.resize(events.size() * folders.size());
}

std::vector<Gauge::Subject> CountingRun::subjects_of(const Line& line) const {
  const std::string& cgroup = cgroups_[line.cgroup].folder;
  const bool each =
      line.counter->gauge.per_cpu && target_.kind == PHOST_TARGET_SYSTEM && cgroup.empty();
  std::vector<Gauge::Subject> subjects;
  for (const int32_t cpu : std::span(cpus_).first(each ? cpus_.size() : 1)) {
    subjects.push_back({target_, cgroup, cpu, elapsed_ns_});
  }
  return subjects;
}

void CountingRun::enable() {
  for (Line& line : lines_) {
    if (line.group != nullptr) {
      line.last.resize(line.group->opened().size());
      continue;
    }
    const Gauge& gauge = line.counter->gauge;
    for (const Gauge::Subject& subject : subjects_of(line)) {
      line.last_levels.push_back(gauge.grows ? gauge.read(subject) : 0);
    }
  }
  start_ = std::chrono::steady_clock::now();
  for (const CounterGroup& group : groups_) {
    group.enable();
  }
}

// The line's readings start at `first`.
phost_reading& CountingRun::reading_for(const Line& line, size_t first, int32_t cpu, int32_t tid) {
  const phost_count_part* part = parts_.find(cpu, tid);
  const auto own = std::span(readings_).subspan(first);
  const auto found = std::ranges::find(own, part, &phost_reading::part);
  return found != own.end()
             ? *found
             : readings_.emplace_back(phost_reading{
                   line.counter, cgroups_[line.cgroup].name.c_str(), part, PHOST_COUNT_NEVER_RAN});
}

void CountingRun::read_events(Line& line) {
  const size_t first = readings_.size();
  const EventType& type = *line.counter->type;
  const CounterGroup::Failure* failure = line.group->failure_of(type);
  for (const Place& place : line.group->places()) {
    reading_for(line, first, place.cpu, place.task).state =
        failure != nullptr ? failure->state : uint32_t{PHOST_COUNT_NEVER_RAN};
  }
  for (size_t i = 0; failure == nullptr && i < line.last.size(); ++i) {
    const CounterGroup::Opened& event = line.group->opened()[i];
    if (event.type != &type) {
      continue;
    }
    const phost_raw_count now =
        is_shared(line)
            ? shared_totals_[line.cgroup * shared_events_ + first_shared_[line.group] + i]
            : event.total;
    const phost_raw_count last = std::exchange(line.last[i], now);
    const uint64_t enabled = now.enabled_ns - last.enabled_ns;
    const uint64_t running = now.running_ns - last.running_ns;
    const bool scaled = running != 0 && !has(PHOST_COUNTING_UNSCALED);
    phost_reading& reading = reading_for(line, first, event.cpu, event.task);
    reading.value += static_cast<double>(now.value - last.value) *
                     (scaled ? static_cast<double>(enabled) / static_cast<double>(running) : 1);
    reading.enabled_ns += enabled;
    reading.running_ns += running;
    if (running != 0) {
      reading.state = PHOST_COUNTED;
    }
  }
}

void CountingRun::read_gauge(Line& line, uint64_t span_ns) {
  const size_t first = readings_.size();
  const Gauge& gauge = line.counter->gauge;
  auto last = line.last_levels.begin();
  for (const Gauge::Subject& subject : subjects_of(line)) {
    errno = 0;
    const std::optional<double> now = gauge.read(subject);
    const bool refused = errno == EACCES || errno == EPERM;
    phost_reading& reading = reading_for(line, first, subject.cpu);
    if (now && *last) {
      reading.state = PHOST_COUNTED;
      reading.value += gauge.grows ? std::max(*now - **last, 0.0) : *now;
      reading.running_ns = reading.enabled_ns = span_ns;
    } else if (!now && refused) {
      reading.state = PHOST_COUNT_NOT_PERMITTED;
    }
    *last++ = gauge.grows ? now : 0;
  }
}

phost_readings CountingRun::read() {
  const uint64_t earlier_ns = std::exchange(
      elapsed_ns_, std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count());
  if (divider_) {
    check((*divider_)->read, divider_->get(), shared_totals_.data());
  }
  for (CounterGroup& group : groups_) {
    group.refresh();
  }
  readings_.clear();
  for (Line& line : lines_) {
    if (line.group != nullptr) {
      read_events(line);
    } else {
      read_gauge(line, elapsed_ns_ - earlier_ns);
    }
  }
  return {readings_.data(), readings_.size(), elapsed_ns_};
}

}  // namespace phost::perf
