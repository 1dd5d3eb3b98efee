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
  const bool ids = (detail_ & thread_ids) != 0;
  const uint32_t context = contexts_({comm_of(event), ids ? event.pid : 0, ids ? event.tid : 0,
                                      (detail_ & cpus) != 0 ? event.cpu : 0});
  const StackTable::Id stack = stacks_.intern(frames, event.time_ns);
  Bucket& bucket = slot(sums.buckets, sums.numbers.extend(stack, context) - 1);
  bucket = {context, stack, bucket.weight += weight};
}

}  // namespace phost
