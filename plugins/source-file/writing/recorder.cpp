#include "recorder.hpp"

#include <algorithm>

#include "machine_features.hpp"

namespace phost::file {
namespace {

Header header_for(const StoredEvents& events, const phost_recorder_options& options) {
  if (options.compression_level < 0 || options.compression_level > ZSTD_maxCLevel()) {
    throw Error(PHOST_BAD_INPUT,
                "there is no compression level " + std::to_string(options.compression_level),
                "use one from 1 to " + std::to_string(ZSTD_maxCLevel()));
  }
  Header header = events.header();
  add_machine_features(header, options.command_line);
  return header;
}

}  // namespace

Recorder::Recorder(const phost_host& host, const phost_recorder_options& options)
    : options_(options),
      events_(options_),
      file_(options.path, header_for(events_, options), options.compression_level),
      side_(file_.records(), events_.first()),
      samples_(file_.records(), side_, options_),
      objects_(host, *options.abi) {}

void Recorder::write(const phost_event& event, Unwound stack) {
  switch (event.kind) {
    case PHOST_EVENT_SYSCALL_ENTRY:
    case PHOST_EVENT_SYSCALL_EXIT:
      write_syscall(event, stack);
      break;
    case PHOST_EVENT_SAMPLE:
      write_sample(event, stack);
      break;
    case PHOST_EVENT_MAPPING:
      write_mapping(event, stack);
      break;
    case PHOST_EVENT_COMM:
    case PHOST_EVENT_EXEC:
      std::ranges::copy(event.comm, threads_[event.tid].comm.begin());
      side_.comm(event, event.kind == PHOST_EVENT_EXEC);
      break;
    case PHOST_EVENT_FORK: {
      const auto parent = threads_.find(static_cast<const phost_fork*>(event.detail)->parent_tid);
      threads_[event.tid] = parent != threads_.end() ? Thread{parent->second.comm} : Thread{};
      side_.task(event);
      break;
    }
    case PHOST_EVENT_GONE:
      side_.task(event);
      break;
    case PHOST_EVENT_LOST:
      side_.lost(event);
      break;
    case PHOST_EVENT_SWITCH:
      side_.context_switch(event);
      break;
    default:
      start_trailer(event);
      side_.carried(event, trailer_);
  }
  if (event.kind == PHOST_EVENT_GONE || event.kind == PHOST_EVENT_STATUS) {
    retire(event.tid);
  }
  file_.flush_if_full();
}

// The build-id goes into the record itself, where readers of a pipe or of a cut file find it.
void Recorder::write_mapping(const phost_event& event, Unwound stack) {
  phost_mapped mapped = *static_cast<const phost_mapped*>(event.detail);
  if (const phost_object* object = stack.frames.empty() ? nullptr : stack.frames[0].object) {
    mapped.build_id = objects_.identify(*object, mapped.start);
    mapped.fingerprint = objects_.fingerprint(*object);
    if (object->kind == PHOST_OBJECT_ANONYMOUS && object->namespace_pid != object->pid) {
      mapped.namespace_pid = object->namespace_pid;
    }
    // A raw stack can lead into any object.
    if (options_.raw_stacks != 0) {
      objects_.note_hits(stack.frames);
    }
  }
  side_.mapping(event, mapped);
}

void Recorder::write_sample(const phost_event& event, Unwound stack) {
  const auto& sample = *static_cast<const phost_sample*>(event.detail);
  const StoredEvent& stored = events_.of(sample.type);
  count_sample(event, stack);
  if (event.stack != nullptr) {
    branch_capacity_ = std::max(branch_capacity_, event.stack->branch_capacity);
  }
  if (stored.made_up_payload) {
    start_payload(event);
    payload_.u64(sample.ip);
  }
  samples_.write(stored, event, sample,
                 stored.made_up_payload ? as_bytes(payload_.bytes()) : as_span(event.payload),
                 stack, trailer_);
}

void Recorder::write_syscall(const phost_event& event, Unwound stack) {
  const StoredEvent& stored = events_.syscall(event.kind);
  Thread& thread = count_sample(event, stack);
  start_payload(event);
  if (event.kind == PHOST_EVENT_SYSCALL_ENTRY) {
    const auto& entry = *static_cast<const phost_syscall_entry*>(event.detail);
    thread.syscall = entry.number;
    payload_.put(thread.syscall);
    payload_.put(entry.arguments);
  } else {
    const auto& exit = *static_cast<const phost_syscall_exit*>(event.detail);
    const bool moved = exit.entry_tid != event.tid;
    payload_.put(moved ? threads_[exit.entry_tid].syscall : thread.syscall);
    payload_.put(exit.result);
    trailer_.add(extension::Part::entry_tid, &exit.entry_tid, moved ? 1 : 0);
  }
  trailer_.add(extension::Part::payload, as_span(event.payload));
  const phost_sample sample{.ip = stack.frames.empty() ? 0 : stack.frames[0].address};
  samples_.write(stored, event, sample, as_bytes(payload_.bytes()), stack, trailer_);
}

// The fields that every tracepoint has. The id is filled in later.
void Recorder::start_payload(const phost_event& event) {
  payload_.clear();
  payload_.put(std::array{0, event.tid});
}

void Recorder::start_trailer(const phost_event& event) {
  trailer_.reset(event.abi != nullptr && event.abi != options_.abi ? event.abi->audit_arch : 0);
}

// A sample has no room for its thread's name, so a COMM goes first whenever that is news.
Recorder::Thread& Recorder::count_sample(const phost_event& event, Unwound stack) {
  first_sample_ns_ = sample_count_++ == 0 ? event.time_ns : first_sample_ns_;
  last_sample_ns_ = event.time_ns;
  objects_.note_hits(stack.frames);
  start_trailer(event);
  Thread& thread = threads_[event.tid];
  if (event.comm[0] != '\0' && !std::ranges::equal(event.comm, thread.comm)) {
    std::ranges::copy(event.comm, thread.comm.begin());
    side_.comm(event, false);
  }
  return thread;
}

// Forgetting a thread that still has samples to come costs only another COMM.
void Recorder::retire(int32_t tid) {
  constexpr size_t remembered = 256;
  retired_.push_back(tid);
  if (retired_.size() > remembered) {
    threads_.erase(retired_.front());
    retired_.pop_front();
  }
}

void Recorder::finish(phost_recorder_totals& totals) {
  ByteWriter times;
  times.u64(first_sample_ns_);
  times.u64(last_sample_ns_);
  file_.add_feature(feature::sample_time, times.bytes());
  if (branch_capacity_ != 0) {
    file_.add_feature(feature::cpu_pmu_caps,
                      branch_capacity_feature(std::to_string(branch_capacity_)));
  }
  objects_.list_hits(file_);
  file_.finish();
  if ((options_.flags & PHOST_RECORD_NO_CACHE) == 0) {
    objects_.cache_hits();
  }
  totals.samples = sample_count_;
  totals.bytes = file_.size();
}

}  // namespace phost::file
