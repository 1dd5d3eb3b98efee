#include "file_source.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <climits>
#include <phost/cxx/source.hpp>

#include "elf-object/build_id.hpp"
#include "elf-object/locator.hpp"
#include "tools/header_text.hpp"

namespace phost::file {
namespace {

using extension::Role;

int64_t signed_word(Reader& reader) {
  return reader.encoding().word_size == 4 ? static_cast<int32_t>(reader.u32())
                                          : static_cast<int64_t>(reader.u64());
}

// The decoder made it, in the source's own buffer.
phost_mapped& detail_of(const phost_event& mapping) {
  return *const_cast<phost_mapped*>(static_cast<const phost_mapped*>(mapping.detail));
}

phost_build_id own_vdso_id(const phost_host& host) {
  const phost_object vdso{.size = sizeof vdso,
                          .kind = PHOST_OBJECT_VDSO,
                          .flags = PHOST_OBJECT_LIVE,
                          .path = "[vdso]",
                          .fd = -1,
                          .root_fd = -1};
  const std::unique_ptr<elf::File> file = elf::Locator(host).open(vdso, sizeof(void*));
  return file ? file->build_id() : phost_build_id{};
}

}  // namespace

FileSource::FileSource(const phost_host& host, const phost_source_request& request,
                       phost_source_info& info)
    : host_(host),
      request_(request),
      recording_(host, request.path != nullptr ? request.path : "perf.data"),
      restorer_(host, recording_.header().encoding),
      description_(header_lines(recording_)) {
  for (const EventType& type : recording_.types()) {
    types_.push_back(&type);
  }
  for (const std::string& line : description_) {
    description_lines_.push_back(line.c_str());
  }
  description_lines_.push_back(nullptr);
  for (const phost_syscall_plan& plan : std::span(request.plans, request.plan_count)) {
    planned_.emplace(plan.abi, plan.number);
  }
  info.wake_fd = recording_.input().fd();
  info.abi = recording_.abi();
  info.types = types_.data();
  info.type_count = types_.size();
  info.description = description_lines_.data();
}

void FileSource::read(uint32_t wait_ms, phost_batch& batch) {
  buffer_.clear();
  const std::vector<phost_event*>& events = buffer_.events();
  while (!stopped_ && events.empty() && !recording_.finished()) {
    const std::span<const Record> records = recording_.next(std::min<uint32_t>(wait_ms, INT_MAX));
    for (const Record& record : records) {
      replay(record);
    }
    if (records.empty()) {
      break;
    }
  }
  while (recording_.finished() && !deferred_.empty()) {
    replay_deferred(deferred_.any_thread());
  }
  // A failure voids its batch, so damage is told only once nothing is left to deliver.
  if (recording_.finished() && events.empty()) {
    add_unplaced_loss();
    tell_of_throttling(host_, recording_.take_throttles());
  }
  if (recording_.finished() && events.empty()) {
    recording_.input().throw_if_damaged();
  }
  batch.finished = events.empty() && (stopped_ || recording_.finished()) ? 1 : 0;
  batch.events = events.data();
  batch.count = events.size();
  batch.horizon_ns = newest_;
}

void FileSource::replay(const Record& record) {
  if (record.type == perf::deferred_chain_record) {
    if (const auto chain = recording_.decoder().read_deferred_chain(record.bytes(), buffer_)) {
      replay_deferred(chain->tid, &*chain);
    }
    return;
  }
  // A thread's mappings must outlast its samples.
  if (!deferred_.empty() && (record.type == PERF_RECORD_EXIT || record.type == PERF_RECORD_COMM)) {
    phost_event identity{};
    recording_.decoder().read_identity(record.bytes(), identity);
    Reader header(record.bytes(), recording_.header().encoding);
    if (record.type == PERF_RECORD_EXIT ||
        (perf::read_header(header).misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
      replay_deferred(identity.tid);
    }
  }
  const size_t first = buffer_.events().size();
  std::optional<perf::Deferral> deferral;
  if (record.type != extension::carrier) {
    recording_.decode(record, buffer_, &deferral);
  } else if (!restorer_.restore_carried(record.bytes(), recording_.decoder(), buffer_)) {
    recording_.input().note_damage(record.offset, "a record of phost's own is malformed");
  }
  complete_from(first, record);
  if (deferral) {
    deferred_.hold(deferral->tid, deferral->cookie, record);
    if (deferred_.is_full()) {
      replay_deferred(deferral->tid);
    }
  }
}

void FileSource::replay_deferred(int32_t tid, const perf::Deferral* chain) {
  const std::vector<phost_event*>& events = buffer_.events();
  for (const DeferredSamples::Sample& sample : deferred_.take(tid)) {
    const Record record{.start = buffer_.copy(sample.bytes).data(),
                        .offset = sample.offset,
                        .type = PERF_RECORD_SAMPLE,
                        .size = static_cast<uint32_t>(sample.bytes.size())};
    const size_t first = events.size();
    recording_.decode(record, buffer_);
    if (chain != nullptr && chain->cookie == sample.cookie && events.size() > first) {
      // The decoder made it, and the members of a group share it.
      auto& stack = const_cast<phost_stack_sample&>(*events.back()->stack);
      stack.user_chain = chain->user_chain.data();
      stack.user_chain_count = chain->user_chain.size();
    }
    complete_from(first, record);
  }
}

void FileSource::complete_from(size_t first, const Record& record) {
  std::vector<phost_event*>& events = buffer_.events();
  events.erase(std::remove_if(events.begin() + static_cast<ptrdiff_t>(first), events.end(),
                              [&](phost_event* event) { return !complete(record, *event); }),
               events.end());
}

bool FileSource::complete(const Record& record, phost_event& event) {
  newest_ = std::max(newest_, event.time_ns);
  switch (event.kind) {
    case PHOST_EVENT_SAMPLE:
      return complete_sample(record, event);
    case PHOST_EVENT_MAPPING:
      read_inode_generation(record, event);
      if (detail_of(event).fingerprint == 0) {
        add_build_id(event);
      }
      return true;
    case PHOST_EVENT_LOST: {
      // When it ends, perf writes each event's total, which repeats what was reported in place.
      const bool total = record.type == PERF_RECORD_LOST_SAMPLES && event.time_ns == 0;
      (total ? total_loss_ : placed_loss_) += static_cast<const phost_lost*>(event.detail)->count;
      return !total;
    }
    case PHOST_EVENT_LATE_CAPTURES:
      return (request_.feeds & PHOST_FEED_SYSCALLS) != 0 && !entry_skipped_.contains(event.tid);
    case PHOST_EVENT_SIGNAL:
      return (request_.feeds & PHOST_FEED_SIGNALS) != 0;
    case PHOST_EVENT_STATUS:
      return (request_.feeds & PHOST_FEED_STATUS) != 0;
    case PHOST_EVENT_GONE:
      entry_skipped_.erase(event.tid);
      return true;
    default:
      return true;
  }
}

bool FileSource::complete_sample(const Record& record, phost_event& event) {
  const auto& type =
      *static_cast<const EventType*>(static_cast<const phost_sample*>(event.detail)->type);
  Restorer::Extras extras{.entry_tid = event.tid};
  if (extension::is_marked(type.host_attr) &&
      !restorer_.restore_sample(recording_.decoder().sample_tail(), event, extras, buffer_)) {
    recording_.input().note_damage(record.offset, "a sample's trailer is malformed");
    return false;
  }
  const bool syscall = type.role == Role::syscall_entry || type.role == Role::syscall_exit;
  return !syscall || (request_.feeds & PHOST_FEED_SYSCALLS) == 0 ||
         make_syscall(type, extras, event);
}

bool FileSource::make_syscall(const EventType& type, const Restorer::Extras& extras,
                              phost_event& event) {
  Reader payload = Reader(as_span(event.payload), type.syscall.encoding).at(type.syscall.offset);
  const int64_t number = signed_word(payload);
  event.abi = event.abi != nullptr ? event.abi : recording_.abi();
  event.payload = as_abi(extras.captures);
  if (type.role == Role::syscall_exit) {
    auto& exit = buffer_.make<phost_syscall_exit>();
    exit.entry_tid = extras.entry_tid;
    exit.result = signed_word(payload);
    event.kind = PHOST_EVENT_SYSCALL_EXIT;
    event.detail = &exit;
    event.stack = nullptr;
    return entry_skipped_.erase(exit.entry_tid) == 0;
  }

  auto& entry = buffer_.make<phost_syscall_entry>();
  entry.number = static_cast<uint32_t>(number);
  std::ranges::generate(entry.arguments, [&] { return payload.word(); });
  event.kind = PHOST_EVENT_SYSCALL_ENTRY;
  event.detail = &entry;
  if (!is_wanted(event.abi, entry.number)) {
    entry_skipped_.insert(event.tid);
    return false;
  }
  entry_skipped_.erase(event.tid);
  return true;
}

bool FileSource::is_wanted(const phost_abi* abi, uint32_t number) const {
  if (planned_.empty() || planned_.contains({abi, number})) {
    return true;
  }
  const phost_uapi* uapi = abi != nullptr ? abi->uapi : nullptr;
  return request_.unknown_syscalls != 0 && (uapi == nullptr || number >= uapi->syscall_count ||
                                            uapi->syscall_names[number] == nullptr);
}

void FileSource::add_build_id(phost_event& mapping) {
  const std::vector<BuildIdEntry>& entries = recording_.header().build_ids;
  for (; build_ids_seen_ < entries.size(); ++build_ids_seen_) {
    const BuildIdEntry& entry = entries[build_ids_seen_];
    if (entry.cpu_mode == PERF_RECORD_MISC_GUEST_KERNEL) {
      continue;
    }
    // Nothing says which of two builds at one path a mapping is.
    const auto [known, added] = build_ids_.try_emplace(entry.path, entry.id);
    if (!added && !elf::same_build(known->second, entry.id)) {
      known->second = {};
    }
  }

  phost_mapped& mapped = detail_of(mapping);
  const std::string_view name =
      build_id_name(as_text(as_span(mapping.payload)), mapped.start, recording_.abi());
  if (mapped.build_id.length == 0) {
    // perf 7.2 records none for the vdso, which is a part of its kernel.
    if (name == "[vdso]" && !build_ids_.contains(name)) {
      build_ids_.emplace(name, is_running_kernel() ? own_vdso_id(host_) : phost_build_id{});
    }
    const auto found = build_ids_.find(name);
    mapped.build_id = found != build_ids_.end() ? found->second : phost_build_id{};
  }
  if (name == kernel_name) {
    kernel_id_ = mapped.build_id;
  }
}

bool FileSource::is_running_kernel() const {
  if (kernel_id_.length != 0) {
    return elf::same_build(kernel_id_, elf::running_build_id(kernel_name));
  }
  utsname system{};
  uname(&system);
  const Header& header = recording_.header();
  return header.feature_text(feature::hostname) == system.nodename &&
         header.feature_text(feature::os_release) == system.release;
}

void FileSource::read_inode_generation(const Record& record, phost_event& mapping) const {
  constexpr size_t inode_generation_at = 56;
  const uint64_t generation =
      Reader(record.bytes(), recording_.header().encoding).at(inode_generation_at).u64();
  phost_mapped& mapped = detail_of(mapping);
  // A build-id takes the place of the inode and its generation.
  if (record.type != PERF_RECORD_MMAP2 || mapped.build_id.length != 0) {
    return;
  }
  if (generation >> 32 == extension::tag) {
    mapped.namespace_pid = static_cast<int32_t>(generation);
  } else if (generation >> 48 == extension::fingerprint_tag) {
    mapped.fingerprint = generation ^ extension::fingerprint_tag << 48;
  }
}

void FileSource::add_unplaced_loss() {
  if (total_loss_ > placed_loss_) {
    auto& lost = buffer_.make<phost_lost>();
    lost.count = total_loss_ - std::exchange(placed_loss_, total_loss_);
    phost_event& event = buffer_.add(PHOST_EVENT_LOST);
    event.time_ns = newest_;
    event.detail = &lost;
  }
}

}  // namespace phost::file
