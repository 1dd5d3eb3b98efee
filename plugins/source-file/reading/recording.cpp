#include "recording.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <phost/cxx/arch.hpp>

#include "procfs/kernel_file.hpp"

namespace phost::file {
namespace {

constexpr size_t batch_size = 1024;

// A file that does not name its architecture is taken to be this machine's, if it can be.
const phost_abi* abi_of(const phost_host& host, const Header& header) {
  std::string_view machine = header.feature_text(feature::arch);
  utsname own{};
  if (machine.empty() && uname(&own) == 0) {
    machine = own.machine;
  }
  const phost_abi* abi = abi_of_machine(host, machine);
  return abi != nullptr && (abi->big_endian != 0) == header.encoding.big_endian ? abi : nullptr;
}

bool has_events(uint32_t type) {
  return (type >= PERF_RECORD_MMAP && type <= PERF_RECORD_THROTTLE) || type == PERF_RECORD_FORK ||
         type == PERF_RECORD_SAMPLE || type == PERF_RECORD_MMAP2 ||
         (type >= PERF_RECORD_LOST_SAMPLES && type <= PERF_RECORD_SWITCH_CPU_WIDE);
}

}  // namespace

Recording::Recording(const phost_host& host, const std::string& path)
    : input_(path),
      reader_(input_, header_, pool_),
      order_(pool_),
      decoder_(nullptr, header_.encoding) {
  if (header_.piped) {
    read_pipe_header();
  }
  if (header_.events.empty()) {
    input_.throw_if_damaged();
    throw input_.damage(input_.position(), "it names no events");
  }
  read_event_names(header_);
  abi_ = abi_of(host, header_);
  decoder_.set_abi(abi_);
  decoder_.set_branch_capacity(read_branch_capacity(header_));
  timed_ = header_.events.front().attr.sample_id_all != 0;

  tracing_data_ = read_tracing_data(header_.feature(feature::tracing_data).rest());
  if (!tracing_data_.whole) {
    input_.note_damage(0, "the tracepoint formats are malformed");
  }
  for (const TracepointText& tracepoint : tracing_data_.tracepoints) {
    formats_[procfs::leading_number<uint64_t>(format_line(tracepoint.format, "ID: "))] =
        &tracepoint;
  }
  add_new_events();
  const std::vector<int32_t> leaders = read_leaders(header_);
  for (size_t i = 0; i < leaders.size(); ++i) {
    types_[i].leader = leaders[i] >= 0 ? &types_[leaders[i]] : nullptr;
  }
}

// Names can come after the first mappings, so those are put aside.
void Recording::read_pipe_header() {
  constexpr size_t most_records = 1uz << 16;
  constexpr size_t most_bytes = 32uz << 20;
  Record record{};
  while (early_.size() < most_records && pool_.bytes_held() < most_bytes &&
         reader_.next(record, -1) == RecordReader::Outcome::record) {
    ++record.chunk->holders;
    early_.push_back(record);
    if (record.type == PERF_RECORD_SAMPLE || record.type == record::finished_init) {
      break;
    }
  }
}

const Tracepoint* Recording::tracepoint_of(const perf_event_attr& attr) {
  const auto text = formats_.find(attr.config);
  if (attr.type != PERF_TYPE_TRACEPOINT || text == formats_.end()) {
    return nullptr;
  }
  const Tracepoint& tracepoint =
      tracepoints_.try_emplace(attr.config, *text->second, tracing_data_.encoding).first->second;
  if (!tracepoint.format) {
    input_.note_damage(0, "the format of " + tracepoint.name + " is malformed");
  }
  return &tracepoint;
}

void Recording::add_new_events() {
  while (types_.size() < header_.events.size()) {
    const EventEntry& event = header_.events[types_.size()];
    const EventType& type = types_.emplace_back(event, tracepoint_of(event.attr));
    const perf::Stream& stream = decoder_.add_stream(event.attr, &type);
    for (const uint64_t id : event.ids) {
      decoder_.add_id(stream, id);
    }
  }
}

void Recording::add(Record record) {
  if (record.type == record::finished_round) {
    order_.end_round();
    return;
  }
  if (header_.piped) {
    add_new_events();
  }
  // Samples cannot be ordered against mappings that have no time.
  if (timed_ && record.type < record::first_of_perf) {
    record.time = decoder_.time_of(record.bytes());
  }
  order_.add(record);
}

std::span<const Record> Recording::next(int wait_ms) {
  order_.release();
  while (!order_.has_ready() && !early_.empty()) {
    add(early_.front());
    pool_.release(early_.front().chunk);
    early_.pop_front();
  }
  for (Record record{}; !order_.has_ready() && !ended_;) {
    const RecordReader::Outcome outcome = reader_.next(record, wait_ms);
    if (outcome == RecordReader::Outcome::waiting) {
      break;
    }
    if (outcome == RecordReader::Outcome::record) {
      add(record);
    } else {
      order_.end_input();
      ended_ = true;
    }
  }
  return order_.take(batch_size);
}

void Recording::decode(const Record& record, perf::EventBuffer& out,
                       std::optional<perf::Deferral>* deferral) {
  if (has_events(record.type) && !decoder_.decode(record.bytes(), out, deferral)) {
    input_.note_damage(record.offset, fmt::format("a record of type {} is malformed", record.type));
  }
}

}  // namespace phost::file
