// Finding a record's stream and time, and decoding every record but samples.
#include "record_decoder.hpp"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include <algorithm>

namespace phost::perf {
namespace {

constexpr uint64_t identity_fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                     PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
                                     PERF_SAMPLE_IDENTIFIER;
constexpr size_t header_size = sizeof(perf_event_header);

// The size of those of the one-word `fields` that a stream's records hold.
size_t size_of(const perf_event_attr& attr, uint64_t fields) {
  size_t size = 0;
  for (uint64_t rest = attr.sample_type & fields; rest != 0; rest &= rest - 1) {
    size += 8;
  }
  return size;
}

// The size of the struct sample_id that ends every record but a sample.
size_t identity_size(const perf_event_attr& attr) {
  return attr.sample_id_all != 0 ? size_of(attr, identity_fields) : 0;
}

// The word that starts `distance` bytes before the end, or 0.
uint64_t word_from_end(const Reader& record, size_t distance) {
  return distance <= record.remaining()
             ? record.at(record.position() + record.remaining() - distance).u64()
             : 0;
}

void read_sample_id(const perf_event_attr& attr, Reader identity, phost_event& event) {
  if (identity.remaining() == 0) {
    return;
  }
  if ((attr.sample_type & PERF_SAMPLE_TID) != 0) {
    event.pid = static_cast<int32_t>(identity.u32());
    event.tid = static_cast<int32_t>(identity.u32());
  }
  if ((attr.sample_type & PERF_SAMPLE_TIME) != 0) {
    event.time_ns = identity.u64();
  }
  identity.skip(size_of(attr, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
  if ((attr.sample_type & PERF_SAMPLE_CPU) != 0) {
    event.cpu = static_cast<int32_t>(identity.u32());
  }
}

void read_mapping(const perf_event_header& header, Reader& body, phost_event& event,
                  EventBuffer& out) {
  auto& mapped = out.make<phost_mapped>();
  event.kind = PHOST_EVENT_MAPPING;
  event.detail = &mapped;
  event.pid = static_cast<int32_t>(body.u32());
  event.tid = static_cast<int32_t>(body.u32());
  mapped.start = body.u64();
  mapped.length = body.u64();
  mapped.offset = body.u64();
  mapped.protection = PROT_READ | ((header.misc & PERF_RECORD_MISC_MMAP_DATA) != 0 ? 0 : PROT_EXEC);
  if (header.type == PERF_RECORD_MMAP2) {
    if ((header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
      mapped.build_id.length = std::min<uint8_t>(body.u8(), 20);
      body.skip(3);
      std::ranges::copy(body.take(mapped.build_id.length), mapped.build_id.bytes);
      body.skip(20 - mapped.build_id.length);
    } else {
      const uint32_t major = body.u32();
      mapped.device = makedev(major, body.u32());
      mapped.inode = body.u64();
      body.skip(8);
    }
    // perf leaves the protection of the kernel's mappings zero.
    if (const uint32_t protection = body.u32(); protection != 0) {
      mapped.protection = protection;
    }
    body.skip(4);
  }
  event.payload = as_abi(as_bytes(body.padded_text(body.remaining())));

  switch (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) {
    case PERF_RECORD_MISC_KERNEL:
      event.pid = event.tid = -1;
      break;
    case PERF_RECORD_MISC_GUEST_KERNEL:
      event.kind = 0;
      break;
    default:
      break;
  }
}

void read_comm(const perf_event_header& header, Reader& body, phost_event& event) {
  event.kind =
      (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0 ? PHOST_EVENT_EXEC : PHOST_EVENT_COMM;
  event.pid = static_cast<int32_t>(body.u32());
  event.tid = static_cast<int32_t>(body.u32());
  body.padded_text(body.remaining()).copy(event.comm, sizeof event.comm - 1);
}

void read_task(const perf_event_header& header, Reader& body, phost_event& event,
               EventBuffer& out) {
  auto& fork = out.make<phost_fork>();
  event.pid = static_cast<int32_t>(body.u32());
  fork.parent_pid = static_cast<int32_t>(body.u32());
  event.tid = static_cast<int32_t>(body.u32());
  fork.parent_tid = static_cast<int32_t>(body.u32());
  body.skip(8);
  event.detail = &fork;
  if (header.type == PERF_RECORD_EXIT) {
    event.kind = PHOST_EVENT_GONE;
    return;
  }
  // perf marks the forks that it makes up for running processes, which inherit no mappings.
  if ((header.misc & PERF_RECORD_MISC_FORK_EXEC) != 0 && fork.parent_pid != event.pid) {
    fork.parent_pid = fork.parent_tid = 0;
  }
  event.kind = PHOST_EVENT_FORK;
}

void read_lost(const perf_event_header& header, Reader& body, phost_event& event,
               EventBuffer& out) {
  constexpr uint16_t dropped_by_filter = 1 << 15;  // PERF_RECORD_MISC_LOST_SAMPLES_BPF
  if (header.type == PERF_RECORD_LOST) {
    body.skip(8);
  } else if ((header.misc & dropped_by_filter) != 0) {
    return;
  }
  auto& lost = out.make<phost_lost>();
  lost.count = body.u64();
  event.kind = PHOST_EVENT_LOST;
  event.detail = &lost;
}

void read_switch(const perf_event_header& header, phost_event& event, EventBuffer& out) {
  auto& change = out.make<phost_switch>();
  change.flags =
      ((header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0 ? PHOST_SWITCH_OUT : 0) |
      ((header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0 ? PHOST_SWITCH_PREEMPTED : 0);
  event.kind = PHOST_EVENT_SWITCH;
  event.detail = &change;
}

}  // namespace

const Stream& RecordDecoder::add_stream(const perf_event_attr& attr, const phost_event_type* type) {
  return streams_.emplace_back(Stream{attr, type});
}

void RecordDecoder::add_id(const Stream& stream, uint64_t id) { counters_[id] = {&stream, 0}; }

const Stream* RecordDecoder::stream_of(Bytes record) const {
  if (streams_.size() <= 1) {
    return streams_.empty() ? nullptr : &streams_.front();
  }
  const perf_event_attr& attr = streams_.front().attr;
  Reader reader(record, encoding_);
  const bool sample = read_header(reader).type == PERF_RECORD_SAMPLE;
  uint64_t id = 0;
  if (sample || attr.sample_id_all != 0) {
    if ((attr.sample_type & PERF_SAMPLE_IDENTIFIER) != 0) {
      id = sample ? reader.u64() : word_from_end(reader, 8);
    } else if ((attr.sample_type & PERF_SAMPLE_ID) != 0 && sample) {
      reader.skip(
          size_of(attr, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
      id = reader.u64();
    } else if ((attr.sample_type & PERF_SAMPLE_ID) != 0) {
      id = word_from_end(reader, 8 + size_of(attr, PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
    }
  }
  if (id == 0) {
    return &streams_.front();
  }
  const auto found = counters_.find(id);
  return found != counters_.end() ? found->second.stream : nullptr;
}

uint64_t RecordDecoder::time_of(Bytes record) const {
  const Stream* stream = stream_of(record);
  if (stream == nullptr || (stream->attr.sample_type & PERF_SAMPLE_TIME) == 0) {
    return 0;
  }
  Reader reader(record, encoding_);
  if (read_header(reader).type == PERF_RECORD_SAMPLE) {
    reader.skip(size_of(stream->attr, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID));
    return reader.u64();
  }
  return stream->attr.sample_id_all != 0
             ? word_from_end(reader, size_of(stream->attr, identity_fields & ~PERF_SAMPLE_TID))
             : 0;
}

Bytes RecordDecoder::read_identity(Bytes record, phost_event& event) const {
  const Stream* stream = stream_of(record);
  if (stream == nullptr || record.size() < header_size + identity_size(stream->attr)) {
    return {};
  }
  const size_t size = identity_size(stream->attr);
  read_sample_id(stream->attr, Reader(record.last(size), encoding_), event);
  return record.subspan(header_size, record.size() - header_size - size);
}

bool RecordDecoder::decode(Bytes record, EventBuffer& out, std::optional<Deferral>* deferral) {
  const Stream* stream = stream_of(record);
  Reader whole(record, encoding_);
  const perf_event_header header = read_header(whole);
  if (stream == nullptr || !whole.ok()) {
    return false;
  }
  if (header.type == PERF_RECORD_SAMPLE) {
    return decode_sample(*stream, header.misc, whole, out, deferral);
  }

  phost_event& event = out.add(0);
  Reader body(read_identity(record, event), encoding_);
  switch (header.type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      read_mapping(header, body, event, out);
      break;
    case PERF_RECORD_COMM:
      read_comm(header, body, event);
      break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      read_task(header, body, event, out);
      break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
      read_lost(header, body, event, out);
      break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
      read_switch(header, event, out);
      break;
    case PERF_RECORD_THROTTLE:
      ++throttles_;
      break;
    default:
      break;
  }
  if (event.kind == 0 || !body.ok()) {
    out.events().pop_back();
  }
  return body.ok();
}

}  // namespace phost::perf
