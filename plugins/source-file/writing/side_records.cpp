#include "side_records.hpp"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <phost/cxx/error.hpp>

namespace phost::file {
namespace {

constexpr size_t carrier_room = max_record_size - 128;

std::string_view comm_of(const phost_event& event) {
  return {event.comm, strnlen(event.comm, sizeof event.comm - 1)};
}

}  // namespace

void Trailer::reset(uint32_t audit_arch) {
  parts_.clear();
  audit_arch_ = audit_arch;
  end_ = flags_ = 0;
}

void Trailer::add(extension::Part kind, Bytes bytes, Bytes more) {
  if (bytes.empty() && more.empty()) {
    return;
  }
  parts_.put(kind);
  parts_.u32(bytes.size() + more.size());
  parts_.append(bytes);
  parts_.append(more);
  parts_.align();
}

std::string Trailer::spill() {
  std::string parts = parts_.bytes();
  parts_.clear();
  flags_ |= extension::spilled;
  return parts;
}

void Trailer::write(ByteWriter& out) const {
  out.u8(end_);
  out.u8(flags_);
  out.u16(0);
  out.u32(audit_arch_);
  out.append(parts_.bytes());
}

void SideRecords::end(size_t start, const phost_event& event) {
  out_.align();
  out_.put(event.pid);
  out_.put(event.tid);
  out_.u64(event.time_ns);
  if (owner_.has(PERF_SAMPLE_CPU)) {
    out_.put(event.cpu);
    out_.u32(0);
  }
  out_.u64(owner_.id);
  out_.end_record(start);
}

void SideRecords::mapping(const phost_event& event, const phost_mapped& mapped) {
  constexpr size_t id_room = 20;
  const bool kernel = event.pid == -1;
  const bool identified = mapped.build_id.length != 0;
  const size_t start = out_.begin_record(
      PERF_RECORD_MMAP2,
      (kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) |
          (identified ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0) |
          ((mapped.protection & PROT_EXEC) == 0 ? PERF_RECORD_MISC_MMAP_DATA : 0));
  out_.put(event.pid);
  out_.put(kernel ? 0 : event.tid);
  out_.u64(mapped.start);
  out_.u64(mapped.length);
  out_.u64(mapped.offset);
  if (identified) {
    out_.u8(std::min<size_t>(mapped.build_id.length, id_room));
    out_.zeros(3);
    out_.array(mapped.build_id.bytes, id_room);
  } else {
    out_.u32(major(mapped.device));
    out_.u32(minor(mapped.device));
    out_.u64(mapped.inode);
    out_.u64(mapped.fingerprint != 0     ? extension::fingerprint_tag << 48 | mapped.fingerprint
             : mapped.namespace_pid != 0 ? extension::tag << 32 | mapped.namespace_pid
                                         : 0);
  }
  out_.u32(mapped.protection);
  out_.u32(MAP_PRIVATE);
  out_.terminated(as_text(as_span(event.payload)).substr(0, max_record_size / 2));
  end(start, event);
}

void SideRecords::comm(const phost_event& event, bool exec) {
  const size_t start = out_.begin_record(PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
  out_.put(event.pid);
  out_.put(event.tid);
  out_.terminated(comm_of(event));
  end(start, event);
}

void SideRecords::task(const phost_event& event) {
  const auto* fork = static_cast<const phost_fork*>(event.detail);
  const size_t start =
      out_.begin_record(event.kind == PHOST_EVENT_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT);
  out_.put(event.pid);
  out_.put(fork != nullptr ? fork->parent_pid : event.pid);
  out_.put(event.tid);
  out_.put(fork != nullptr ? fork->parent_tid : event.tid);
  out_.u64(event.time_ns);
  end(start, event);
}

void SideRecords::lost(const phost_event& event) {
  const size_t start = out_.begin_record(PERF_RECORD_LOST);
  out_.u64(owner_.id);
  out_.u64(static_cast<const phost_lost*>(event.detail)->count);
  end(start, event);
}

void SideRecords::context_switch(const phost_event& event) {
  const uint32_t flags = static_cast<const phost_switch*>(event.detail)->flags;
  end(out_.begin_record(
          PERF_RECORD_SWITCH,
          ((flags & PHOST_SWITCH_OUT) != 0 ? PERF_RECORD_MISC_SWITCH_OUT : 0) |
              ((flags & PHOST_SWITCH_PREEMPTED) != 0 ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0)),
      event);
}

size_t SideRecords::begin_carrier(const phost_event& event, uint32_t kind) {
  const size_t start = out_.begin_record(extension::carrier);
  out_.u64(event.time_ns);
  out_.u64(owner_.id);
  out_.u64(extension::tag << 32 | kind);
  return start;
}

void SideRecords::carried(const phost_event& event, Trailer& trailer) {
  if (event.detail != nullptr) {
    trailer.add(extension::Part::detail, static_cast<const uint8_t*>(event.detail),
                *static_cast<const uint32_t*>(event.detail));
  }
  trailer.add(extension::Part::payload, as_span(event.payload));
  trailer.add(extension::Part::comm, as_bytes(comm_of(event)));
  spill_if_over(carrier_room, event, trailer);
  const size_t start = begin_carrier(event, event.kind);
  trailer.write(out_);
  end(start, event);
}

void SideRecords::spill_if_over(size_t room, const phost_event& event, Trailer& trailer) {
  if (trailer.size() <= room) {
    return;
  }
  const std::string parts = trailer.spill();
  if (parts.size() > limit::extension_bytes) {
    throw Error(PHOST_FAILED, "an event is too large to be recorded", "limit its stack copy");
  }
  for (size_t position = 0; position < parts.size(); position += carrier_room) {
    const std::string_view piece = std::string_view(parts).substr(position, carrier_room);
    const size_t start = begin_carrier(event, extension::spill_kind);
    out_.u64(piece.size());
    out_.append(piece);
    end(start, event);
  }
}

}  // namespace phost::file
