#include "sample_records.hpp"

#include <algorithm>
#include <numeric>

#include "perf-records/branch_flags.hpp"

namespace phost::file {
namespace {

using extension::Part;

// Together these stay well within a record. The kernel's own limits are lower.
constexpr size_t max_kernel_frames = 1024;
constexpr size_t max_user_frames = 2048;
constexpr size_t max_raw_size = 16 << 10;
constexpr size_t max_branches = 512;

constexpr phost_stack_sample no_stack{.branch_index = -1};

bool are_usual(std::span<const uint8_t> flags) {
  return flags.empty() || (flags[0] == 0 && std::ranges::all_of(flags.subspan(1), [](uint8_t each) {
                             return each == PHOST_FRAME_RETURN;
                           }));
}

void put_context(ByteWriter& out, uint64_t marker, std::span<const uint64_t> chain) {
  if (!chain.empty()) {
    out.u64(marker);
    out.array(chain.data(), chain.size());
  }
}

}  // namespace

void SampleRecords::write(const StoredEvent& stored, const phost_event& event,
                          const phost_sample& sample, Bytes raw, Unwound stack, Trailer& trailer) {
  record_.clear();
  record_.begin_record(PERF_RECORD_SAMPLE,
                       (sample.flags & PHOST_SAMPLE_KERNEL) != 0  ? PERF_RECORD_MISC_KERNEL
                       : (sample.flags & PHOST_SAMPLE_GUEST) != 0 ? PERF_RECORD_MISC_GUEST_USER
                                                                  : PERF_RECORD_MISC_USER);
  const auto put_if = [&](uint64_t field, uint64_t value) {
    if (stored.has(field)) {
      record_.u64(value);
    }
  };
  record_.u64(stored.id);
  put_if(PERF_SAMPLE_IP, sample.ip);
  record_.put(std::array{event.pid, event.tid});
  record_.u64(event.time_ns);
  put_if(PERF_SAMPLE_ADDR, sample.address);
  put_if(PERF_SAMPLE_CPU, std::bit_cast<uint64_t>(std::array{event.cpu, 0}));
  put_if(PERF_SAMPLE_PERIOD, sample.period);
  if (stored.has(PERF_SAMPLE_CALLCHAIN)) {
    put_chain(stored, event, sample, stack, trailer);
  }
  if (stored.has(PERF_SAMPLE_RAW)) {
    put_raw(stored, raw);
  }
  const phost_stack_sample& material = event.stack != nullptr ? *event.stack : no_stack;
  if (stored.has(PERF_SAMPLE_BRANCH_STACK)) {
    put_branches(stored, material);
  }
  if (stored.has(PERF_SAMPLE_REGS_USER)) {
    put_user_state(stored, event.abi != nullptr ? *event.abi : *options_.abi, material, trailer);
  }
  side_.spill_if_over(max_record_size - record_.size(), event, trailer);
  trailer.write(record_);
  record_.end_record(0);
  out_.append(record_.bytes());
}

void SampleRecords::put_chain(const StoredEvent& stored, const phost_event& event,
                              const phost_sample& sample, Unwound stack, Trailer& trailer) {
  kernel_chain_.clear();
  user_chain_.clear();
  user_flags_.clear();
  if (options_.raw_stacks != 0 && event.stack != nullptr) {
    const phost_stack_sample& raw = *event.stack;
    kernel_chain_.assign(raw.kernel_chain, raw.kernel_chain + raw.kernel_chain_count);
    user_chain_.assign(raw.user_chain, raw.user_chain + raw.user_chain_count);
    if (raw.user_chain_flags != nullptr) {
      user_flags_.assign(raw.user_chain_flags, raw.user_chain_flags + raw.user_chain_count);
    }
    trailer.set_stack_end(raw.user_chain_end);
  } else if (stack.end == PHOST_STACK_NONE) {
    // perf shows a sample's place only through its chain.
    ((sample.flags & PHOST_SAMPLE_KERNEL) != 0 ? kernel_chain_ : user_chain_).push_back(sample.ip);
    trailer.add_flag(extension::stackless);
  } else {
    for (const phost_frame& frame : stack.frames) {
      if ((frame.flags & PHOST_FRAME_KERNEL) != 0) {
        kernel_chain_.push_back(frame.address);
      } else if (!stored.has_branch_calls() || user_chain_.empty()) {
        user_chain_.push_back(frame.address);
        user_flags_.push_back(frame.flags);
      }
    }
    // Branch records are unwound when they are read, which is when stitching is asked for.
    trailer.set_stack_end(stored.has_branch_calls() ? uint32_t{PHOST_STACK_NONE} : stack.end);
  }

  // An address that looks like a marker would make perf drop the whole chain.
  const auto unfit = std::ranges::find_if(
      user_chain_, [](uint64_t address) { return address >= PERF_CONTEXT_MAX; });
  const std::span user(user_chain_.data(),
                       std::min<size_t>(unfit - user_chain_.begin(), max_user_frames));
  const std::span kernel(kernel_chain_.data(), std::min(kernel_chain_.size(), max_kernel_frames));
  if (user.size() < user_chain_.size()) {
    trailer.add(Part::user_chain, user_chain_.data(), user_chain_.size());
  }
  if (!are_usual(user_flags_)) {
    trailer.add(Part::frame_flags, user_flags_);
  }
  record_.u64(kernel.size() + (kernel.empty() ? 0 : 1) + user.size() + (user.empty() ? 0 : 1));
  put_context(record_, PERF_CONTEXT_KERNEL, kernel);
  put_context(record_, PERF_CONTEXT_USER, user);
}

void SampleRecords::put_raw(const StoredEvent& stored, Bytes raw) {
  raw = raw.first(std::min(raw.size(), max_raw_size));
  record_.u32(padded(raw.size() + 4) - 4);
  const size_t start = record_.size();
  record_.append(raw);
  record_.align();
  // perf finds the format by the payload's first field, which BPF programs cannot read.
  if (stored.attr.type == PERF_TYPE_TRACEPOINT) {
    record_.patch<uint16_t>(start, stored.attr.config);
  }
}

void SampleRecords::put_branches(const StoredEvent& stored, const phost_stack_sample& stack) {
  const size_t count = std::min<size_t>(stack.branch_count, max_branches);
  record_.u64(count);
  if ((stored.attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) {
    record_.put(stack.branch_index);
  }
  for (phost_branch branch : std::span(stack.branches, count)) {
    branch.flags =
        Encoding{}.big_endian ? perf::big_endian_branch_flags(branch.flags) : branch.flags;
    record_.put(branch);
  }
}

void SampleRecords::put_user_state(const StoredEvent& stored, const phost_abi& abi,
                                   const phost_stack_sample& stack, Trailer& trailer) {
  const phost_registers* registers = stack.registers;
  if (registers == nullptr) {
    record_.u64(PERF_SAMPLE_REGS_ABI_NONE);
    record_.u64(0);
    return;
  }
  record_.u64(abi.word_size == 4 ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64);
  for (const uint8_t number : slots_of(abi, stored.attr.sample_regs_user)) {
    const bool known = number < PHOST_MAX_REGISTERS && (registers->valid >> number & 1) != 0;
    record_.u64(number == pc_slot ? registers->pc : (known ? registers->value[number] : 0));
  }

  // perf's field holds one piece, which starts at the stack pointer.
  std::span memory(stack.memory, stack.memory_count);
  const uint64_t below =
      memory.empty() ? 0 : registers->value[abi.stack_pointer] - memory[0].address;
  if (memory.empty() || below >= memory[0].bytes.size) {
    record_.u64(0);
  } else {
    const Bytes whole = as_span(memory[0].bytes);
    const size_t room = max_record_size - record_.size() - 24;  // two sizes and a bare trailer
    const Bytes top = whole.subspan(below, std::min<size_t>(whole.size() - below, room));
    record_.u64(padded(top.size()));
    record_.append(top);
    record_.align();
    record_.u64(top.size());
    trailer.add(Part::below_copy, whole.first(below));
    trailer.add(Part::above_copy, whole.subspan(below + top.size()));
    memory = memory.subspan(1);
  }
  for (const phost_memory& piece : memory) {
    trailer.add(Part::memory, {reinterpret_cast<const uint8_t*>(&piece.address), 8},
                as_span(piece.bytes));
  }
  trailer.add(Part::replaced_returns, stack.replaced_returns, stack.replaced_return_count);
}

// An architecture says only how to read perf's registers, so it is shown each slot's own index.
const SampleRecords::Slots& SampleRecords::slots_of(const phost_abi& abi, uint64_t mask) {
  Slots& slots = slots_[&abi];
  if (!slots.empty()) {
    return slots;
  }
  slots.assign(std::popcount(mask), unused_slot);
  std::vector<uint64_t> indices(slots.size());
  std::iota(indices.begin(), indices.end(), 0);
  phost_registers read{};
  abi.read_registers(PHOST_REGISTERS_PERF,
                     {reinterpret_cast<const uint8_t*>(indices.data()), indices.size() * 8}, mask,
                     &read);
  for (uint8_t number = 0; number < PHOST_MAX_REGISTERS; ++number) {
    if ((read.valid >> number & 1) != 0) {
      slots.at(read.value[number]) = number;
    }
  }
  slots.at(read.pc) = pc_slot;
  return slots;
}

}  // namespace phost::file
