#include "restorer.hpp"

#include <phost/capture.h>

#include <algorithm>
#include <phost/cxx/arch.hpp>

#include "format/header.hpp"

namespace phost::file {
namespace {

using extension::Part;

const uint64_t* copy_words(Reader part, perf::EventBuffer& out) {
  auto* words = out.array<uint64_t>(part.remaining() / 8);
  std::generate_n(words, part.remaining() / 8, [&] { return part.u64(); });
  return words;
}

std::span<uint8_t> writable_copy(Bytes bytes, perf::EventBuffer& out) {
  return {const_cast<uint8_t*>(out.copy(bytes).data()), bytes.size()};
}

}  // namespace

bool Restorer::restore_sample(Bytes trailer, phost_event& event, Extras& extras,
                              perf::EventBuffer& out) {
  Reader reader(trailer, encoding_);
  const uint8_t end = reader.u8();
  const uint8_t flags = reader.u8();
  reader.skip(2);
  if (const uint32_t audit_arch = reader.u32(); audit_arch != 0) {
    event.abi = abi_of(audit_arch);
  }
  if (!reader.ok() || end > PHOST_STACK_UNVERIFIED) {
    return false;
  }
  if ((flags & extension::spilled) != 0) {
    reader = Reader(out.copy(spill_), encoding_);
    spill_.clear();
  }

  // The decoder made it, in the same buffer.
  auto* stack = const_cast<phost_stack_sample*>(event.stack);
  if (stack != nullptr) {
    stack->user_chain_end = end;
  }
  if (stack != nullptr && (flags & extension::stackless) != 0 && stack->branch_count == 0) {
    event.stack = nullptr;
  }
  memory_.clear();
  below_ = above_ = {};
  Bytes detail;
  while (reader.remaining() > 0) {
    const auto kind = static_cast<Part>(reader.u32());
    const uint32_t size = reader.u32();
    Reader part(reader.take(size), encoding_);
    reader.skip(padded(size) - size);
    if (kind == Part::payload) {
      extras.captures = part.rest();
    } else if (kind == Part::entry_tid) {
      extras.entry_tid = static_cast<int32_t>(part.u32());
    } else if (kind == Part::detail) {
      detail = part.rest();
    } else if (kind == Part::comm) {
      part.padded_text(size).copy(event.comm, sizeof event.comm - 1);
    } else if (stack != nullptr) {
      restore_stack_part(kind, part, *stack, out);
    }
  }
  if (stack != nullptr && !(memory_.empty() && below_.empty() && above_.empty())) {
    join_memory(*stack, out);
  }
  return reader.ok() && restore_detail(detail, event, out) &&
         restore_captures(extras.captures, out);
}

void Restorer::restore_stack_part(Part kind, Reader part, phost_stack_sample& stack,
                                  perf::EventBuffer& out) {
  if (kind == Part::frame_flags && part.remaining() == stack.user_chain_count) {
    stack.user_chain_flags = part.rest().data();
  } else if (kind == Part::user_chain) {
    stack.user_chain = copy_words(part, out);
    stack.user_chain_count = part.remaining() / 8;
    stack.user_chain_flags = nullptr;
  } else if (kind == Part::replaced_returns) {
    stack.replaced_returns = copy_words(part, out);
    stack.replaced_return_count = part.remaining() / 8;
  } else if (kind == Part::memory) {
    const uint64_t address = part.u64();
    memory_.push_back({address, as_abi(part.rest())});
  } else if (kind == Part::below_copy) {
    below_ = part.rest();
  } else if (kind == Part::above_copy) {
    above_ = part.rest();
  }
}

void Restorer::join_memory(phost_stack_sample& stack, perf::EventBuffer& out) {
  if (stack.memory_count != 0) {
    const Bytes middle = as_span(stack.memory->bytes);
    const size_t size = below_.size() + middle.size() + above_.size();
    auto* joined = out.array<uint8_t>(size);
    uint8_t* next = joined;
    for (const Bytes bytes : {below_, middle, above_}) {
      next = std::ranges::copy(bytes, next).out;
    }
    memory_.insert(memory_.begin(), {stack.memory->address - below_.size(), {joined, size}});
  }
  auto* memory = out.array<phost_memory>(memory_.size());
  std::ranges::copy(memory_, memory);
  stack.memory = memory;
  stack.memory_count = memory_.size();
}

bool Restorer::restore_detail(Bytes stored, phost_event& event, perf::EventBuffer& out) const {
  const auto restore = [&](auto& detail, std::string_view widths) {
    const std::span<uint8_t> bytes(reinterpret_cast<uint8_t*>(&detail), sizeof detail);
    std::copy_n(stored.begin(), std::min(stored.size(), bytes.size()), bytes.begin());
    if (Reader({}, encoding_).swapped()) {
      swap_fields(bytes, widths);
    }
    detail.size = sizeof detail;
    event.detail = &detail;
    return !stored.empty();
  };
  switch (event.kind) {
    case PHOST_EVENT_SIGNAL:
      return restore(out.make<phost_signal>(), "444444888");
    case PHOST_EVENT_STATUS:
      return restore(out.make<phost_status_change>(), "4444");
    default:
      return true;
  }
}

// Decoders rely on captures being aligned, within their limits, and in the host's byte order.
bool Restorer::restore_captures(Bytes& captures, perf::EventBuffer& out) const {
  Reader reader(captures, encoding_);
  std::span<uint8_t> copy;
  if (reader.swapped() || reinterpret_cast<uintptr_t>(captures.data()) % 8 != 0) {
    captures = copy = writable_copy(captures, out);
  }
  while (reader.remaining() > 0) {
    const size_t start = reader.position();
    reader.skip(offsetof(phost_capture, length));
    const uint32_t length = reader.u32();
    const uint8_t kind = reader.at(start + offsetof(phost_capture, kind)).u8();
    reader.skip(4 + padded(length));
    if (!reader.ok() || length > PHOST_MAX_CAPTURE) {
      return false;
    }
    if (reader.swapped()) {
      swap_fields(copy.subspan(start), "84");
    }
    if (reader.swapped() && kind == PHOST_CAPTURE_SOCKET && length >= sizeof(phost_socket)) {
      const std::span<uint8_t> socket = copy.subspan(start + sizeof(phost_capture));
      swap_fields(socket, "88");
      swap_fields(socket.subspan(offsetof(phost_socket, local_port)), "22224");
    }
  }
  return true;
}

bool Restorer::restore_carried(Bytes record, const perf::RecordDecoder& decoder,
                               perf::EventBuffer& out) {
  phost_event carried{.size = sizeof(phost_event), .cpu = -1};
  Reader body(decoder.read_identity(record, carried), encoding_);
  body.skip(16);  // the time and the id
  const uint64_t stream_id = body.u64();
  if (stream_id >> 32 != extension::tag) {
    return true;
  }
  carried.kind = static_cast<uint32_t>(stream_id);
  if (carried.kind == extension::spill_kind) {
    const Bytes bytes = body.take(body.u64());
    if (!body.ok() || spill_.size() + bytes.size() > limit::extension_bytes) {
      return false;
    }
    spill_.insert(spill_.end(), bytes.begin(), bytes.end());
    return true;
  }

  Extras extras{};
  if (!restore_sample(body.rest(), carried, extras, out)) {
    return false;
  }
  carried.payload = as_abi(extras.captures);
  // A later release may carry kinds that this one has no use for.
  if (carried.detail != nullptr || carried.kind == PHOST_EVENT_LATE_CAPTURES) {
    out.add(carried.kind) = carried;
  }
  return true;
}

const phost_abi* Restorer::abi_of(uint32_t audit_arch) {
  if (audit_arch != last_audit_arch_) {
    last_audit_arch_ = audit_arch;
    last_abi_ = find_abi(host_, [&](const phost_abi& abi) { return abi.audit_arch == audit_arch; });
  }
  return last_abi_;
}

}  // namespace phost::file
