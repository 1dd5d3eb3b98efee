// Decoding PERF_RECORD_SAMPLE, whose fields follow each other in the order of perf_event_open(2).
#include <phost/draft/frame_model.h>

#include <algorithm>
#include <utility>

#include "branch_flags.hpp"
#include "record_decoder.hpp"

namespace phost::perf {
namespace {

// An array in the host's byte order: in place if it can be, and otherwise a copy.
std::span<const uint64_t> read_words(Reader& body, uint64_t count, EventBuffer& out) {
  const Bytes bytes = body.take(std::min<uint64_t>(count, UINT32_MAX) * 8);
  count = bytes.size() / 8;
  if (!body.swapped() && reinterpret_cast<uintptr_t>(bytes.data()) % 8 == 0) {
    return {reinterpret_cast<const uint64_t*>(bytes.data()), count};
  }
  Reader source(bytes, body.encoding());
  auto* words = out.array<uint64_t>(count);
  std::generate_n(words, count, [&] { return source.u64(); });
  return {words, count};
}

size_t size_if(uint64_t format, uint64_t field) { return (format & field) != 0 ? 8 : 0; }

size_t times_size(uint64_t format) {
  return size_if(format, PERF_FORMAT_TOTAL_TIME_ENABLED) +
         size_if(format, PERF_FORMAT_TOTAL_TIME_RUNNING);
}

void skip_values(uint64_t format, Reader& body) {
  const uint64_t count = (format & PERF_FORMAT_GROUP) != 0 ? body.u64() : 1;
  const size_t each = 8 + size_if(format, PERF_FORMAT_ID) + size_if(format, PERF_FORMAT_LOST);
  body.skip(times_size(format) + std::min<uint64_t>(count, UINT32_MAX) * each);
}

// Markers divide a chain into parts. Those of hypervisors and guests are left out. Returns the
// cookie of a deferred part.
std::optional<uint64_t> split_chain(std::span<const uint64_t> chain, bool in_kernel,
                                    phost_stack_sample& stack) {
  constexpr auto deferred = static_cast<uint64_t>(-640);  // PERF_CONTEXT_USER_DEFERRED
  uint64_t context = in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
  for (auto start = chain.begin(); start != chain.end();) {
    if (context == deferred) {
      return *start;
    }
    if (*start >= PERF_CONTEXT_MAX) {
      context = *start++;
      continue;
    }
    const auto end =
        std::find_if(start, chain.end(), [](uint64_t entry) { return entry >= PERF_CONTEXT_MAX; });
    if (context == PERF_CONTEXT_KERNEL && stack.kernel_chain == nullptr) {
      stack.kernel_chain = &*start;
      stack.kernel_chain_count = end - start;
    } else if (context == PERF_CONTEXT_USER && stack.user_chain == nullptr) {
      stack.user_chain = &*start;
      stack.user_chain_count = end - start;
    }
    start = end;
  }
  return std::nullopt;
}

void read_branches(const perf_event_attr& attr, Reader& body, phost_stack_sample& stack,
                   EventBuffer& out) {
  constexpr uint64_t with_counters = 1 << 19;  // PERF_SAMPLE_BRANCH_COUNTERS
  const uint64_t claimed = std::min<uint64_t>(body.u64(), UINT16_MAX);
  if ((attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) {
    stack.branch_index = static_cast<int64_t>(body.u64());
  }
  const std::span<const uint64_t> words = read_words(body, claimed * 3, out);
  stack.branches = reinterpret_cast<const phost_branch*>(words.data());
  stack.branch_count = words.size() / 3;
  if (body.encoding().big_endian) {
    auto* branches = out.array<phost_branch>(stack.branch_count);
    std::transform(stack.branches, stack.branches + stack.branch_count, branches,
                   [](phost_branch branch) {
                     branch.flags = little_endian_branch_flags(branch.flags);
                     return branch;
                   });
    stack.branches = branches;
  }
  if ((attr.branch_sample_type & with_counters) != 0) {
    body.skip(claimed * 8);
  }
}

}  // namespace

void RecordDecoder::read_user_state(const perf_event_attr& attr, bool in_kernel, Reader& body,
                                    phost_event& event, phost_stack_sample& stack,
                                    EventBuffer& out) const {
  const uint64_t form = (attr.sample_type & PERF_SAMPLE_REGS_USER) != 0 ? body.u64() : 0;
  if (form != PERF_SAMPLE_REGS_ABI_NONE) {
    const auto words = read_words(body, std::popcount(attr.sample_regs_user), out);
    if (abi_ != nullptr) {
      event.abi = form == PERF_SAMPLE_REGS_ABI_32 && abi_->compat != nullptr ? abi_->compat : abi_;
      auto* registers = out.array<phost_registers>(1);
      const phost_bytes bytes{reinterpret_cast<const uint8_t*>(words.data()), words.size_bytes()};
      if (event.abi->read_registers(PHOST_REGISTERS_PERF, bytes, attr.sample_regs_user,
                                    registers) != 0) {
        stack.registers = registers;
        if (!in_kernel && event.abi->frames != nullptr) {
          registers->valid &= ~event.abi->frames->stale_in_user_samples;
        }
      }
    }
  }

  const Bytes room = body.take((attr.sample_type & PERF_SAMPLE_STACK_USER) != 0 ? body.u64() : 0);
  if (room.empty()) {
    return;
  }
  const uint64_t copied = std::min<uint64_t>(body.u64(), room.size());
  if (stack.registers != nullptr && (stack.registers->valid >> event.abi->stack_pointer & 1) != 0) {
    auto* memory = out.array<phost_memory>(1);
    *memory = {stack.registers->value[event.abi->stack_pointer], as_abi(room.first(copied))};
    stack.memory = memory;
    stack.memory_count = 1;
  }
}

void RecordDecoder::add_members(const Stream& stream, Reader values, const phost_event& first,
                                EventBuffer& out) {
  const uint64_t format = stream.attr.read_format;
  const bool group = (format & PERF_FORMAT_GROUP) != 0;
  const uint64_t count = group ? values.u64() : 1;
  values.skip(group ? times_size(format) : 0);
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t value = values.u64();
    values.skip(group ? 0 : times_size(format));
    const uint64_t id = values.u64();
    values.skip(size_if(format, PERF_FORMAT_LOST));
    const auto found = counters_.find(id);
    if (found == counters_.end() || found->second.stream->type == nullptr) {
      continue;
    }
    Counter& counter = found->second;
    uint64_t& last =
        stream.attr.inherit != 0 ? thread_values_[{id, first.tid}] : counter.last_value;
    const uint64_t before = std::exchange(last, value);
    if (value == before) {
      continue;
    }
    auto& sample = out.make<phost_sample>();
    sample = *static_cast<const phost_sample*>(first.detail);
    sample.type = counter.stream->type;
    // A smaller value belongs to a new thread that has an old one's id.
    sample.period = value > before ? value - before : value;
    phost_event& event = out.add(PHOST_EVENT_SAMPLE);
    event = first;
    event.detail = &sample;
    if (counter.stream != &stream) {
      event.payload = {};
    }
  }
}

std::optional<Deferral> RecordDecoder::read_deferred_chain(Bytes record, EventBuffer& out) const {
  phost_event identity{};
  Reader body(read_identity(record, identity), encoding_);
  const uint64_t cookie = body.u64();
  const uint64_t count = body.u64();
  phost_stack_sample stack{};
  split_chain(read_words(body, count, out), false, stack);
  return body.ok() ? std::optional(
                         Deferral{identity.tid, cookie, {stack.user_chain, stack.user_chain_count}})
                   : std::nullopt;
}

bool RecordDecoder::decode_sample(const Stream& stream, uint16_t misc, Reader body,
                                  EventBuffer& out, std::optional<Deferral>* deferral) {
  const perf_event_attr& attr = stream.attr;
  const auto has = [&](uint64_t fields) { return (attr.sample_type & fields) != 0; };
  const uint16_t mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
  const bool in_kernel = mode == PERF_RECORD_MISC_KERNEL;

  auto& sample = out.make<phost_sample>();
  phost_event& event = out.add(PHOST_EVENT_SAMPLE);
  event.detail = &sample;
  sample.type = stream.type;
  sample.flags = in_kernel                      ? PHOST_SAMPLE_KERNEL
                 : mode > PERF_RECORD_MISC_USER ? PHOST_SAMPLE_GUEST
                                                : 0;
  body.skip(size_if(attr.sample_type, PERF_SAMPLE_IDENTIFIER));
  sample.ip = has(PERF_SAMPLE_IP) ? body.u64() : 0;
  event.pid = has(PERF_SAMPLE_TID) ? static_cast<int32_t>(body.u32()) : -1;
  event.tid = has(PERF_SAMPLE_TID) ? static_cast<int32_t>(body.u32()) : -1;
  event.time_ns = has(PERF_SAMPLE_TIME) ? body.u64() : 0;
  sample.address = has(PERF_SAMPLE_ADDR) ? body.u64() : 0;
  body.skip(size_if(attr.sample_type, PERF_SAMPLE_ID) +
            size_if(attr.sample_type, PERF_SAMPLE_STREAM_ID));
  if (has(PERF_SAMPLE_CPU)) {
    event.cpu = static_cast<int32_t>(body.u32());
    body.skip(4);
  }
  sample.period = has(PERF_SAMPLE_PERIOD) ? body.u64() : attr.sample_period;
  const Reader values = body;
  if (has(PERF_SAMPLE_READ)) {
    skip_values(attr.read_format, body);
  }

  phost_stack_sample* stack = nullptr;
  if (has(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER |
          PERF_SAMPLE_STACK_USER)) {
    event.stack = stack = &out.make<phost_stack_sample>();
    stack->branch_index = -1;
    stack->branch_capacity = branch_capacity_;
  }
  if (has(PERF_SAMPLE_CALLCHAIN)) {
    const uint64_t count = body.u64();
    const auto cookie = split_chain(read_words(body, count, out), in_kernel, *stack);
    if (cookie && deferral != nullptr) {
      *deferral = {event.tid, *cookie};
      out.events().pop_back();
      return true;
    }
  }
  if (has(PERF_SAMPLE_RAW)) {
    event.payload = as_abi(body.take(body.u32()));
  }
  if (has(PERF_SAMPLE_BRANCH_STACK)) {
    read_branches(attr, body, *stack, out);
    // With a precise event the processor freezes its calls at `ip`, and the chain starts later.
    if ((attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0 && has(PERF_SAMPLE_IP) &&
        !in_kernel) {
      stack->user_chain = &sample.ip;
      stack->user_chain_count = 1;
    }
  }
  if (stack != nullptr) {
    read_user_state(attr, in_kernel, body, event, *stack, out);
  }
  sample_tail_ = body.rest();

  const bool by_member = has(PERF_SAMPLE_READ) && (attr.read_format & PERF_FORMAT_ID) != 0;
  if (!body.ok() || by_member || stream.type == nullptr) {
    out.events().pop_back();
  }
  if (body.ok() && by_member) {
    add_members(stream, values, event, out);
  }
  return body.ok();
}

}  // namespace phost::perf
