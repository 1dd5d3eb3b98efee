#include "views/exporter.hpp"

#include "views/payload_text.hpp"

namespace phost {
namespace {

constexpr size_t batch_size = 256;

}  // namespace

Exporter::Exporter(Registry& registry, const phost_export& format, const Output& output,
                   std::string_view subject, Symbolizer& symbolizer, SampleFilter& filter,
                   uint32_t output_flags)
    : phost_export_output(sized<phost_export_output>()),
      format_(format),
      filter_(filter),
      out_(output),
      title_(printable(subject)),
      tables_(symbolizer),
      catalogs_(registry),
      calls_(catalogs_, {}),
      instance_(nullptr, format.close) {
  flags = output_flags;
  title = title_.c_str();
  write = [](phost_export_output* abi, const void* data, uint64_t length) {
    auto& self = static_cast<Exporter&>(*abi);
    try {
      self.out_.put({static_cast<const char*>(data), length});
      self.out_.flush_if_full();
    } catch (...) {
      self.write_failure_ = std::current_exception();
      self.out_.clear();
    }
  };
  symbolizer.want_lines((format.needs & PHOST_EXPORT_NEEDS_LINES) != 0);
  void* instance = nullptr;
  check(format.open, &registry, static_cast<phost_export_output*>(this), &instance);
  instance_.reset(instance);
}

bool Exporter::consume(const Event& event) {
  switch (event.kind) {
    case PHOST_EVENT_SAMPLE:
      if (filter_.accepts(event)) {
        add_sample(event);
      }
      break;
    case PHOST_EVENT_SYSCALL_ENTRY:
      end_syscall(event.tid, nullptr);
      if (event.abi != nullptr && filter_.accepts(event)) {
        entries_[event.tid].assign(event);
      }
      break;
    case PHOST_EVENT_SYSCALL_EXIT:
      end_syscall(event.as<phost_syscall_exit>().entry_tid, &event);
      break;
    case PHOST_EVENT_GONE:
      end_syscall(event.tid, nullptr);
      break;
    case PHOST_EVENT_LOST:
      add(event, {.kind = PHOST_EXPORT_LOST,
                  .time_ns = event.time_ns,
                  .weight = event.as<phost_lost>().count});
      break;
    default:
      break;
  }
  return true;
}

void Exporter::add_baseline(const Event& event) {
  if (event.kind != PHOST_EVENT_SAMPLE || !filter_.accepts(event)) {
    return;
  }
  const auto& sample = event.as<phost_sample>();
  const phost_export_type* match = nullptr;
  for (const auto& [type, known] : types_) {
    if (std::strcmp(type->name, sample.type->name) == 0 ||
        (match == nullptr && count_the_same(*type, *sample.type))) {
      match = known.exported;
    }
  }
  if (match != nullptr) {
    add(event, {.kind = PHOST_EXPORT_BASELINE,
                .time_ns = last_ns_,
                .weight = sample.period,
                .type = match,
                .stack = tables_.stack(event)});
  }
}

void Exporter::finish() {
  while (!entries_.empty()) {
    end_syscall(entries_.begin()->first, nullptr);
  }
  deliver();
  check(format_.finish, instance_.get());
  rethrow_write_failure();
  out_.flush();
}

void Exporter::add_sample(const Event& event) {
  const auto& sample = event.as<phost_sample>();
  auto found = types_.find(sample.type);
  if (found == types_.end()) {
    const EventTraits traits(*sample.type);
    const uint32_t unit = traits.counts_time ? PHOST_UNIT_NANOSECONDS : PHOST_UNIT_COUNT;
    found = types_.emplace(sample.type, Type{&tables_.type(sample.type->name, unit), traits}).first;
  }
  const EventTraits& traits = found->second.traits;
  if ((format_.needs & PHOST_EXPORT_NEEDS_DETAILS) != 0) {
    put_payload_text(details_, event);
  }
  add(event,
      {.kind = traits.is_off_cpu ? PHOST_EXPORT_WAIT : PHOST_EXPORT_SAMPLE,
       .time_ns = event.time_ns - (traits.is_off_cpu ? std::min(sample.period, event.time_ns) : 0),
       .duration_ns = traits.counts_time ? sample.period : traits.interval_ns,
       .weight = sample.period,
       .type = found->second.exported,
       .stack = tables_.stack(event)});
}

void Exporter::end_syscall(int32_t tid, const Event* exit) {
  const auto pending = entries_.extract(tid);
  if (!pending) {
    return;
  }
  const Event& entry = *pending.mapped();
  const auto& call = entry.as<phost_syscall_entry>();
  if ((format_.needs & PHOST_EXPORT_NEEDS_DETAILS) != 0) {
    Call whole{entry.abi, call.number, call.arguments, as_span(entry.payload)};
    if (exit != nullptr) {
      whole.exit_captures = as_span(exit->payload);
      whole.result = exit->as<phost_syscall_exit>().result;
    }
    calls_.put_call(details_, whole);
  }
  const uint64_t duration_ns =
      exit != nullptr ? exit->time_ns - std::min(exit->time_ns, entry.time_ns) : 0;
  add(entry, {.kind = PHOST_EXPORT_SYSCALL,
              .time_ns = entry.time_ns,
              .duration_ns = duration_ns,
              .weight = duration_ns,
              .type = &tables_.type("syscalls", PHOST_UNIT_NANOSECONDS),
              .stack = &tables_.syscall_stack(tables_.stack(entry),
                                              catalogs_.of(*entry.abi).name_of(call.number))});
}

// Completes an event, whose details have just been written.
void Exporter::add(const Event& source, phost_export_event event) {
  event.size = sizeof event;
  last_ns_ = std::max(last_ns_, event.time_ns);
  event.stack_end = source.stack_end;
  event.cpu = source.cpu;
  if (event.kind != PHOST_EXPORT_LOST) {
    event.thread = &tables_.thread(source);
    ++count_;
  }
  details_.put('\0');
  batch_.push_back(event);
  if (batch_.size() == batch_size) {
    deliver();
  }
}

void Exporter::deliver() {
  std::array<const phost_export_event*, batch_size> events{};
  const char* details = details_.view().data();
  for (size_t index = 0; index < batch_.size(); ++index) {
    batch_[index].details = std::exchange(details, details + std::strlen(details) + 1);
    events[index] = &batch_[index];
  }
  check(format_.add, instance_.get(), events.data(), batch_.size());
  rethrow_write_failure();
  batch_.clear();
  details_.clear();
}

void Exporter::rethrow_write_failure() const {
  if (write_failure_) {
    std::rethrow_exception(write_failure_);
  }
}

}  // namespace phost
