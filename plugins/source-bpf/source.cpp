#include "source.hpp"

#include <linux/perf_event.h>

#include <phost/cxx/source.hpp>
#include <procfs/kernel_file.hpp>

#include "kernel_types.hpp"

namespace phost::bpf {

Source::Source(const phost_host& host, const phost_source_request& request, phost_source_info& info)
    : host_(host),
      request_(request),
      programs_(host, request),
      ring_(programs_.ring_fd(), programs_.ring_size()),
      totals_(programs_.totals_fd(), *request.abi) {
  refuse_branch_stacks(request);
  info.abi = request.abi;
  info.wake_fd = ring_.wake_fd();
  programs_.attach();
  if (request.target->kind == PHOST_TARGET_ATTACH && (request.feeds & PHOST_FEED_SYSCALLS) != 0) {
    blocked_.find(request, programs_.blocked_calls_fd());
  }
}

// User probes, and the counters whose whole stacks are wanted. The rest is better left to
// perf_event, which supplies fields, branch records and its own walk of the frame pointers.
int32_t Source::accepts(const phost_sample_request* request) {
  const phost_event_type& type = *request->type;
  perf_event_attr attr{};
  std::copy_n(type.attr.data, std::min(sizeof attr, type.attr.size),
              reinterpret_cast<uint8_t*>(&attr));
  const uint32_t needs = request->stack.needs;
  if ((needs & PHOST_NEED_BRANCH_CALLS) != 0 || attr.branch_sample_type != 0 ||
      (attr.sample_type & PERF_SAMPLE_READ) != 0) {
    return 0;
  }
  if (type.kind == PHOST_TYPE_PROBE) {
    return procfs::read_line("/sys/bus/event_source/devices/uprobe/type") ==
                   std::to_string(attr.type)
               ? 1
               : 0;
  }
  const bool wants_copy = (needs & PHOST_NEED_MEMORY) != 0 && (needs & PHOST_NEED_USER_CHAIN) == 0;
  return type.kind == PHOST_TYPE_COUNTER && wants_copy && type.leader == nullptr && kernel_has_btf()
             ? 1
             : 0;
}

void Source::read(uint32_t /*wait_ms*/, phost_batch& batch) {
  // The kernel cannot reuse what a batch holds.
  const uint64_t most_bytes = programs_.ring_size() / 16;
  volatile state& shared = programs_.shared_state();
  if (shared.woken != 0) {
    shared.woken = 0;
  }
  const uint64_t now_ns = monotonic_ns();
  const uint64_t lost_by_now = shared.lost;
  count_ = 0;
  pieces_.begin_batch(now_ns, latest_ns_);
  ring_.release();
  while (count_ + 2 < batch_capacity && (count_ == 0 || ring_.bytes_taken() < most_bytes)) {
    const std::optional<Bytes> bytes = ring_.take();
    if (!bytes) {
      break;
    }
    add_record(*bytes);
  }
  batch.horizon_ns = latest_ns_;
  if (ring_.exhausted()) {
    ring_.clear_wake();
    add_losses(lost_by_now);
    batch.horizon_ns = std::max(latest_ns_, now_ns);
    while (count_ < batch_capacity &&
           (events_[count_] = blocked_.next(batch.horizon_ns)) != nullptr) {
      latest_ns_ = batch.horizon_ns;
      ++count_;
    }
    if (stopped_ && count_ == 0) {
      events_[0] = totals_.next();
      count_ = events_[0] != nullptr ? 1 : 0;
      batch.finished = 1 - count_;
    }
  }
  batch.events = events_.data();
  batch.count = count_;
}

void Source::stop() {
  stopped_ = true;
  programs_.stop();
  tell_of_gaps();
}

Source::Slot& Source::add_event(uint32_t kind) {
  Slot& slot = slots_[count_];
  events_[count_++] = &slot.event;
  slot.event = {.size = sizeof(phost_event), .kind = kind, .time_ns = latest_ns_, .cpu = -1};
  return slot;
}

void Source::add_record(Bytes bytes) {
  if (bytes[0] >= PIECE_REGISTERS) {
    pieces_.add(*reinterpret_cast<const piece*>(bytes.data()));
    return;
  }
  const auto& header = *reinterpret_cast<const record*>(bytes.data());
  // Two processors can take their times in one order and their places in the ring in the other.
  latest_ns_ = std::max(latest_ns_, header.time_ns);
  add_losses(header.lost);
  blocked_.forget(header.tid);

  Slot& slot = add_event(header.kind);
  phost_event& event = slot.event;
  if ((request_.feeds & PHOST_FEED_TOTALS) != 0 && header.kind != PHOST_EVENT_SAMPLE) {
    // A call that the counts had no room for is sent at its exit, and only its duration matters.
    event.time_ns = header.time_ns;
  }
  event.pid = header.pid;
  event.tid = header.tid;
  event.cpu = header.cpu;
  std::memcpy(event.comm, header.comm, sizeof event.comm);
  event.abi = header.abi != 0 ? request_.abi->compat : request_.abi;
  event.detail = header.detail_size != 0 ? &header + 1 : nullptr;
  event.payload = as_abi(bytes.subspan(sizeof header + header.detail_size));
  if (header.lane != LANE_NONE) {
    phost_stack_sample& stack = pieces_.claim(header, *request_.abi);
    event.stack = &stack;
    if (header.kind == PHOST_EVENT_SAMPLE) {
      add_sample(slot, *static_cast<const sample*>(event.detail), stack);
    }
  }
}

void Source::add_sample(Slot& slot, const sample& taken, phost_stack_sample& stack) const {
  const phost_sample_request& wanted = request_.samples[taken.cookie];
  slot.sample = {.size = sizeof slot.sample,
                 .type = wanted.type,
                 .period = taken.period,
                 .address = taken.address};
  if (stack.kernel_chain_count != 0) {
    slot.sample.flags = PHOST_SAMPLE_KERNEL;
    slot.sample.ip = stack.kernel_chain[0];
  } else if (stack.registers != nullptr) {
    slot.sample.ip = stack.registers->pc;
  }
  slot.event.abi = stack.abi;
  slot.event.detail = &slot.sample;
  slot.event.stack = wanted.stack.needs != 0 ? &stack : nullptr;
}

void Source::add_losses(uint64_t total) {
  if (total > lost_) {
    Slot& slot = add_event(PHOST_EVENT_LOST);
    slot.lost = {.size = sizeof slot.lost, .count = total - lost_};
    lost_ = total;
    slot.event.detail = &slot.lost;
  }
}

// The losses that cannot be counted in events.
void Source::tell_of_gaps() const {
  const auto tell = [this](uint64_t count, const char* what) {
    if (count != 0) {
      host_.note(&host_, (std::to_string(count) + what).c_str());
    }
  };
  tell(programs_.shared_state().unfollowed,
       " threads were not traced, for want of kernel memory; --plugin source-ptrace needs none");
  tell(programs_.shared_state().uncaptured,
       " calls show addresses in place of what they returned; give a larger buffer with -m");
  tell(programs_.shared_state().unended,
       " calls returned but show no result; give a larger buffer with -m");
  tell_of_throttling(host_, programs_.shared_state().throttles);
  tell(programs_.skipped_runs(),
       " kernel events, of any process, were passed over while the kernel had preempted "
       "the BPF program; --plugin source-ptrace misses none");
}

}  // namespace phost::bpf
