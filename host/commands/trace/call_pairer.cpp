#include "commands/trace/call_pairer.hpp"

#include <algorithm>

namespace phost {
namespace {

constexpr size_t longest_line = 16384;

}  // namespace

bool CallPairer::consume(const Event& event) {
  switch (event.kind) {
    case PHOST_EVENT_SYSCALL_ENTRY:
      begin_call(event);
      break;
    case PHOST_EVENT_SYSCALL_EXIT:
      end_call(event.as<phost_syscall_exit>().entry_tid, &event);
      break;
    case PHOST_EVENT_LATE_CAPTURES:
      if (Held* call = take_call_of(event.tid)) {
        call->late_captures.assign(event.payload.data, event.payload.data + event.payload.size);
        calls_[event.tid] = call;
      }
      break;
    case PHOST_EVENT_STATUS:
      end_call(event.tid, nullptr);
      [[fallthrough]];
    case PHOST_EVENT_SAMPLE:
    case PHOST_EVENT_SIGNAL:
    case PHOST_EVENT_LOST:
    case PHOST_EVENT_SYSCALL_TOTALS:
      if (line_.empty()) {
        view_.event(event);
      } else {
        line_.push_back(hold(event));
      }
      break;
    default:
      break;
  }
  advance(event.time_ns);
  return !view_.satisfied();
}

void CallPairer::idle(uint64_t time_ns) {
  advance(time_ns);
  view_.flush();
}

void CallPairer::finish() {
  std::vector<const Held*> unfinished;
  for (const Held& held : storage_) {
    if (held.in_progress) {
      unfinished.push_back(&held);
    }
  }
  std::ranges::sort(unfinished, {}, [](const Held* held) { return held->event->time_ns; });
  for (const Held* held : unfinished) {
    end_call(held->event->tid, nullptr);
  }
  advance(0);
  view_.flush();
}

CallPairer::Held* CallPairer::hold(const Event& event) {
  if (unused_.empty()) {
    unused_.push_back(&storage_.emplace_back());
  }
  Held* held = unused_.back();
  unused_.pop_back();
  held->event.assign(event);
  held->late_captures.clear();
  held->in_progress = held->has_exit = held->shown_blocked = false;
  return held;
}

CallPairer::Held* CallPairer::take_call_of(int32_t tid) {
  if (latest_call_ != nullptr && latest_call_->event->tid == tid) {
    return std::exchange(latest_call_, nullptr);
  }
  const auto node = calls_.empty() ? decltype(calls_)::node_type() : calls_.extract(tid);
  return node ? node.mapped() : nullptr;
}

void CallPairer::begin_call(const Event& entry) {
  end_call(entry.tid, nullptr);
  if (entry.abi == nullptr) {
    throw Error(PHOST_UNSUPPORTED, "no plugin knows the architecture of these syscalls",
                "install the arch- plugin for the machine that made the recording");
  }
  Held* call = hold(entry);
  line_.push_back(call);
  const Syscall& syscall = catalogs_.of(*entry.abi).syscall(entry.as<phost_syscall_entry>().number);
  if ((syscall.traits & PHOST_NEVER_RETURNS) == 0) {
    call->in_progress = true;
    if (Held* previous = std::exchange(latest_call_, call)) {
      calls_[previous->event->tid] = previous;
    }
  }
}

void CallPairer::end_call(int32_t tid, const Event* exit) {
  Held* call = take_call_of(tid);
  if (call == nullptr) {
    return;
  }
  call->in_progress = false;
  if (call->shown_blocked) {
    line_.push_back(call);
  }
  if (line_.front() == call) {
    line_.pop_front();
    show(*call, exit);
  } else if (exit != nullptr) {
    call->exit.assign(*exit);
    call->has_exit = true;
  }
}

void CallPairer::advance(uint64_t time_ns) {
  while (!line_.empty()) {
    Held& first = *line_.front();
    if (first.in_progress && time_ns < first.event->time_ns + patience_ns_ &&
        line_.size() < longest_line) {
      return;
    }
    line_.pop_front();
    show(first, first.has_exit ? &*first.exit : nullptr);
  }
}

void CallPairer::show(Held& held, const Event* exit) {
  const Event& event = *held.event;
  if (event.kind != PHOST_EVENT_SYSCALL_ENTRY) {
    view_.event(event);
    unused_.push_back(&held);
    return;
  }
  const auto& entry = event.as<phost_syscall_entry>();
  TracedCall traced{
      event,
      exit,
      {event.abi, entry.number, entry.arguments, as_span(event.payload), held.late_captures},
      held.shown_blocked};
  if (held.in_progress) {
    held.shown_blocked = true;
    view_.blocked(traced);
    return;
  }
  if (exit != nullptr) {
    traced.call.exit_captures = as_span(exit->payload);
    traced.call.result = exit->as<phost_syscall_exit>().result;
  }
  view_.call(traced);
  unused_.push_back(&held);
}

}  // namespace phost
