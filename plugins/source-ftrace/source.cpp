#include "source.hpp"

#include <algorithm>
#include <phost/cxx/source.hpp>

#include "procfs/kernel_file.hpp"
#include "procfs/tasks.hpp"

namespace phost::ftrace {
namespace {

Settings settings_for(const phost_source_request& request) {
  if (request.sample_count != 1) {
    throw Error(PHOST_BAD_INPUT, "there can be only one function tracer in a run");
  }
  return {*static_cast<const phost_function_request*>(request.samples->type->context), request};
}

bool is_later(const CpuBuffer* one, const CpuBuffer* other) {
  return one->time_ns() > other->time_ns();
}

}  // namespace

Source::Source(const phost_host& host, const phost_source_request& request, phost_source_info& info)
    : session_(host, settings_for(request)), decoder_(session_.top(), *request.samples->type) {
  const Folder& tracer = session_.tracer();
  const std::optional<std::string> page_kb = tracer.get("buffer_subbuf_size_kb");
  const size_t page_bytes =
      page_kb ? procfs::leading_number<size_t>(*page_kb) * 1024 : ::getpagesize();
  const std::vector<std::string> cpus = procfs::list_directory("per_cpu", tracer.fd());
  // The last batch may add a loss for each processor.
  slots_.resize(batch_capacity + cpus.size());
  // No processor writes a byte each nanosecond, and whole pages are the cheapest to read.
  round_interval_ns_ =
      1024 *
      std::min<uint64_t>(
          procfs::leading_number<uint64_t>(tracer.get("buffer_size_kb").value_or("")), 8 << 10);
  session_.start();
  for (const std::string& name : cpus) {
    const auto cpu = procfs::leading_number<int32_t>(name.substr(std::size("cpu") - 1));
    buffers_.emplace_back(tracer, cpu, page_bytes);
  }

  for (const int32_t pid : procfs::as_span(request.target->pids)) {
    decoder_.meet(pid);
  }
  info.abi = request.abi;
  info.types = &request.samples->type;
  info.type_count = 1;
  if (buffers_.empty()) {
    throw Error(PHOST_UNSUPPORTED, "tracefs lists no processors");
  }
  to_monotonic_ns_ = monotonic_ns() - buffers_.front().now_ns();
}

void Source::stop() {
  stopped_ = true;
  try {
    session_.tracer().set("tracing_on", "0");
  } catch (const Error&) {
    // The last round ends at a fixed time even so.
  }
}

void Source::start_round() {
  // A record is timed a moment before it can be read, and processors' clocks may differ by a tick.
  constexpr uint64_t slack_ns = 1'000'000;
  constexpr uint64_t last_slack_ns = 100'000'000;
  const uint64_t now_ns = buffers_.front().now_ns();
  round_end_ns_ = stopped_ ? now_ns + last_slack_ns : now_ns - slack_ns;
  last_round_ = stopped_;
  next_round_ns_ = monotonic_ns() + round_interval_ns_;
  for (CpuBuffer& buffer : buffers_) {
    if (buffer.has_record() && buffer.time_ns() < round_end_ns_) {
      round_.push_back(&buffer);
    }
  }
  std::ranges::make_heap(round_, is_later);
}

void Source::read(uint32_t /*wait_ms*/, phost_batch& batch) {
  events_.clear();
  if (round_.empty() && (stopped_ || monotonic_ns() >= next_round_ns_)) {
    start_round();
  }
  while (!round_.empty() && has_room()) {
    std::ranges::pop_heap(round_, is_later);
    CpuBuffer& earliest = *round_.back();
    take_records(earliest, round_.size() > 1 ? round_.front()->time_ns() : round_end_ns_);
    if (earliest.has_record() && earliest.time_ns() < round_end_ns_) {
      std::ranges::push_heap(round_, is_later);
    } else {
      round_.pop_back();
    }
  }
  if (round_.empty() && last_round_) {
    for (CpuBuffer& buffer : buffers_) {
      if (const uint64_t count = buffer.take_dropped(); count != 0) {
        add_loss(buffer, count);
      }
    }
    batch.finished = 1;
    // The kernel's waits now overlap with the rest of the output.
    buffers_.clear();
    session_.release();
  } else if (round_.empty()) {
    latest_ns_ = std::max(latest_ns_, round_end_ns_);
  }
  batch.events = events_.data();
  batch.count = events_.size();
  batch.horizon_ns = latest_ns_ + to_monotonic_ns_;
}

void Source::take_records(CpuBuffer& buffer, uint64_t until_ns) {
  while (has_room() && buffer.has_record() && buffer.time_ns() <= until_ns) {
    latest_ns_ = std::max(latest_ns_, buffer.time_ns());
    if (buffer.take_gap()) {
      add_loss(buffer, buffer.take_dropped());
      continue;
    }
    if (decoder_.decode(buffer.record(), slots_[events_.size()])) {
      add(buffer);
    }
    buffer.advance();
  }
}

void Source::add_loss(const CpuBuffer& buffer, uint64_t count) {
  decoder_.doubt_names();
  Slot& slot = slots_[events_.size()];
  slot.lost = {.size = sizeof slot.lost, .count = count};
  slot.event = {.size = sizeof slot.event, .kind = PHOST_EVENT_LOST, .detail = &slot.lost};
  add(buffer);
}

void Source::add(const CpuBuffer& buffer) {
  phost_event& event = slots_[events_.size()].event;
  event.time_ns = latest_ns_ + to_monotonic_ns_;
  event.cpu = buffer.cpu();
  events_.push_back(&event);
}

}  // namespace phost::ftrace
