#include "profile/profile.hpp"

#include <algorithm>

#include "profile/names.hpp"

namespace phost {

Profile::Profile(Symbolizer& symbolizer, SampleFilter& filter, uint32_t detail,
                 std::span<const phost_event_type* const> types)
    : filter_(filter), detail_(detail), stacks_(symbolizer) {
  for (const phost_event_type* type : types) {
    sums_of(type);
  }
}

void Profile::add(const Event& event) {
  if (event.kind == PHOST_EVENT_LOST) {
    lost_ += event.as<phost_lost>().count;
  }
  if (event.kind != PHOST_EVENT_SAMPLE || !filter_.in_scope(event)) {
    return;
  }
  const auto& sample = event.as<phost_sample>();
  Sums& sums = sums_of(sample.type);
  if ((detail_ & branches) != 0) {
    for (size_t i = 0; i < event.branch_frames.size(); i += 2) {
      const phost_frame ends[] = {event.branch_frames[i + 1], event.branch_frames[i]};
      // A record that the processor has not filled yet is zero.
      if (ends[0].address != 0 || ends[1].address != 0) {
        count(sums, event, ends, {1, 1});
      }
    }
  } else {
    const bool whole = (detail_ & callers) != 0 && event.has_stack();
    has_callers_ |= whole;
    count(sums, event, whole ? event.frames : event.frames.first(1), {sample.period, 1});
  }
}

// Rounding each bucket down would wipe out a function whose samples are spread over many stacks, so
// what is rounded off one bucket is carried to the next.
void Profile::thin(uint64_t eighths) {
  std::vector<bool> used(stacks_.size());
  for (Sums& sums : events_) {
    uint64_t carried = 0;
    const auto thinned = [&](Weight weight) {
      const uint64_t scaled = weight.samples * eighths + carried;
      const uint64_t samples = scaled / 8;
      carried = scaled % 8;
      return Weight{samples == 0 ? 0 : weight.period / weight.samples * samples, samples};
    };
    sums.total = thinned(sums.total - sums.selected);
    sums.selected = {};
    for (Bucket& bucket : sums.buckets) {
      sums.selected += bucket.weight = thinned(bucket.weight);
      used[bucket.stack] = used[bucket.stack] || bucket.weight.samples != 0;
    }
    sums.total += sums.selected;
  }
  const std::vector<StackTable::Id> stacks = stacks_.keep_only(std::move(used));
  const Numbering<Context> contexts = std::exchange(contexts_, {});
  recent_ = {};
  for (Sums& sums : events_) {
    sums.numbers = {};
    for (const Bucket& bucket : std::exchange(sums.buckets, {})) {
      if (bucket.weight.samples != 0) {
        sum(sums, {contexts_(contexts[bucket.context]), stacks[bucket.stack], bucket.weight});
      }
    }
  }
}

Profile::Sums& Profile::sums_of(const phost_event_type* type) {
  const auto found = std::ranges::find(events_, type, &Sums::type);
  return found != events_.end() ? *found : events_.emplace_back(Sums{.type = type});
}

void Profile::count(Sums& sums, const Event& event, std::span<const phost_frame> frames,
                    Weight weight) {
  sums.total += weight;
  if (!filter_.selects(event)) {
    return;
  }
  sums.selected += weight;
  sum(sums, {context_of(event), stacks_.intern(frames, event.time_ns), weight});
}

uint32_t Profile::context_of(const Event& event) {
  const int32_t cpu = (detail_ & cpus) != 0 ? event.cpu : 0;
  RecentThread& recent = recent_[static_cast<uint32_t>(event.tid) % recent_.size()];
  if (!recent.context || recent.pid != event.pid || recent.tid != event.tid || recent.cpu != cpu ||
      std::memcmp(recent.comm, event.comm, sizeof event.comm) != 0) {
    const bool ids = (detail_ & thread_ids) != 0;
    recent = {contexts_({comm_of(event), ids ? event.pid : 0, ids ? event.tid : 0, cpu}), event.pid,
              event.tid, cpu};
    std::memcpy(recent.comm, event.comm, sizeof event.comm);
  }
  return *recent.context;
}

void Profile::sum(Sums& sums, const Bucket& more) {
  Bucket& bucket = slot(sums.buckets, sums.numbers({more.stack, more.context}) - 1);
  bucket = {more.context, more.stack, bucket.weight += more.weight};
}

}  // namespace phost
