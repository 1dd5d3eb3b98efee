#include "perf_source.hpp"

#include <algorithm>
#include <phost/cxx/source.hpp>

#include "events/resolver.hpp"
#include "sample_attr.hpp"

namespace phost::perf {
namespace {

constexpr size_t kib = 1 << 10;
constexpr size_t mib = 1 << 20;

// A power of two that holds `least` and leaves all the rings together within `total`.
RingSet::Wish wish(std::vector<int32_t> cpus, size_t each, size_t total, size_t least) {
  least = std::max<size_t>(least, ::getpagesize());
  const size_t size = std::bit_floor(std::min(each, total / cpus.size()));
  return {std::move(cpus), std::max(size, least), least};
}

// A short process makes about 1 KB of these.
RingSet::Wish change_rings(const phost_source_request& request) {
  if ((request.feeds & PHOST_FEED_MAPPINGS) == 0 && !has_probe(request)) {
    return {};
  }
  return wish(online_cpus(), 2 * mib, 32 * mib, 64 * kib);
}

RingSet::Wish sample_rings(const phost_source_request& request) {
  size_t each = (request.feeds & PHOST_FEED_SWITCHES) != 0 ? 4 * mib : 0;
  size_t largest_record = 0;
  for (const phost_sample_request& sample : std::span(request.samples, request.sample_count)) {
    const perf_event_attr attr = sample_attr(sample, request.abi);
    // A stack copy takes its full size in the ring, however short the stack is. Without a
    // frequency, nothing limits the rate.
    const bool copies = attr.sample_stack_user > 4 * kib;
    each = std::max(each, (copies ? 16 : 2) * mib * (attr.freq != 0 ? 1 : copies ? 2 : 8));
    largest_record = std::max<size_t>(largest_record, attr.sample_stack_user);
  }
  if (each == 0) {
    return {};
  }
  std::vector<int32_t> cpus = Scope(*request.target).cpus();
  const size_t least = std::bit_ceil(2 * largest_record);
  return request.buffer_bytes != 0 ? wish(std::move(cpus), request.buffer_bytes, SIZE_MAX, least)
                                   : wish(std::move(cpus), each, 256 * mib, least);
}

bool any_sample(const phost_source_request& request, bool (*test)(const perf_event_attr&)) {
  return std::ranges::any_of(
      std::span(request.samples, request.sample_count),
      [&](const phost_sample_request& sample) { return test(sample_attr(sample, request.abi)); });
}

uint32_t branch_capacity(const phost_host& host) {
  uint32_t capacity = 0;
  for (const Pmu& pmu : Pmu::all(sysfs_root(host))) {
    capacity = std::max(capacity, pmu.branch_capacity());
  }
  return capacity;
}

}  // namespace

PerfSource::PerfSource(const phost_host& host, const phost_source_request& request,
                       phost_source_info& info)
    : host_(host),
      wants_changes_((request.feeds & PHOST_FEED_MAPPINGS) != 0),
      decoder_(request.abi),
      rings_(change_rings(request), sample_rings(request)),
      events_(host, request, rings_, decoder_),
      target_(*request.target, has_probe(request)) {
  target_.add_running_threads();
  if (wants_changes_) {
    snapshot_ = std::make_unique<procfs::Snapshot>();
    snapshot_->add_kernel();
    snapshot_->add_target(host, *request.target);
  }
  if (any_sample(request,
                 [](const perf_event_attr& attr) { return attr.branch_sample_type != 0; })) {
    decoder_.set_branch_capacity(branch_capacity(host));
  }
  for (const phost_sample_request& sample : std::span(request.samples, request.sample_count)) {
    types_.push_back(sample.type);
  }
  info.wake_fd = rings_.wake_fd();
  info.abi = request.abi;
  info.types = types_.data();
  info.type_count = types_.size();
}

void PerfSource::read(uint32_t wait_ms, phost_batch& batch) {
  if (snapshot_ && !std::exchange(snapshot_given_, true)) {
    batch.events = snapshot_->events().data();
    batch.count = snapshot_->events().size();
    batch.horizon_ns = batch.finished = 0;
    return;
  }
  snapshot_.reset();
  rings_.release();
  buffer_.clear();
  const auto collect = [&] {
    rings_.begin(decoder_, buffer_);
    for (RingSet::Record record; rings_.next(record);) {
      deliver(record);
    }
  };
  collect();
  if (buffer_.events().empty() && wait_ms != 0 && !stopped_) {
    rings_.release();
    rings_.wait(wait_ms);
    collect();
  }
  batch.finished = stopped_ && rings_.exhausted();
  if (batch.finished != 0) {
    report_last_losses();
    tell_of_throttling(host_, decoder_.take_throttles());
  }
  batch.events = buffer_.events().data();
  batch.count = buffer_.events().size();
  batch.horizon_ns = rings_.horizon_ns();
}

void PerfSource::stop() {
  events_.disable();
  stopped_ = true;
}

void PerfSource::deliver(const RingSet::Record& record) {
  std::vector<phost_event*>& events = buffer_.events();
  size_t kept = events.size();
  decoder_.decode(record.bytes, buffer_);
  for (size_t i = kept; i < events.size(); ++i) {
    events[i]->time_ns = record.time_ns;
    if (admits(*events[i], record)) {
      events[kept++] = events[i];
    }
  }
  events.resize(kept);
}

bool PerfSource::admits(const phost_event& event, const RingSet::Record& record) {
  if (record.channel == Channel::changes) {
    if (event.kind == PHOST_EVENT_LOST) {
      note_lost_changes();
      return false;
    }
    if (event.kind == PHOST_EVENT_FORK) {
      duplicates_.forget(event.tid);
    }
    target_.follow(event);
    return wants_changes_;
  }
  if (event.kind == PHOST_EVENT_LOST) {
    reported_lost_ += static_cast<const phost_lost*>(event.detail)->count;
    return true;
  }
  // A sample's id follows its header.
  return target_.admits(event) &&
         (!events_.overlap() || event.kind != PHOST_EVENT_SAMPLE ||
          duplicates_.admits(event, Reader(record.bytes).at(sizeof(perf_event_header)).u64()));
}

// The kernel reports a loss with the next record that fits, and after the last loss none may come.
void PerfSource::report_last_losses() {
  if (const uint64_t lost = events_.lost(Channel::samples); lost > reported_lost_) {
    auto& detail = buffer_.make<phost_lost>();
    detail.count = lost - reported_lost_;
    phost_event& event = buffer_.add(PHOST_EVENT_LOST);
    event.time_ns = rings_.horizon_ns();
    event.detail = &detail;
  }
  if (events_.lost(Channel::changes) != 0) {
    note_lost_changes();
  }
}

void PerfSource::note_lost_changes() const {
  host_.note(&host_,
             "some records of new processes and mappings were lost, so some stacks may stop short");
}

}  // namespace phost::perf
