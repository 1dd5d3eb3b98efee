#include "chain.hpp"

#include "frame-rules/walker.hpp"

namespace phost::unwind {
namespace {

using Chain = std::span<const uint64_t>;

// The default of kernel.perf_event_max_stack.
constexpr uint32_t kernel_frame_limit = 127;

// Whether the rule shows that the frame pointer is not this function's own.
bool lacks_record(const Rule& rule, const phost_abi& abi) {
  const phost_frame_model& model = *abi.frames;
  if (rule.signal || rule.origin == Rule::switched) {
    return true;
  }
  if (!rule.is_known() || !rule.cfa.empty() || rule.cfa_register == model.frame_pointer) {
    return false;
  }
  // Only .eh_frame is sure to go by the frame pointer where there is one. Go's .debug_frame never
  // mentions it, so elsewhere it takes a frame with no room for a record.
  if (rule.origin != Rule::eh_frame) {
    return rule.cfa_offset < 2 * abi.word_size;
  }
  // Nor does it where a record may lie anywhere in its frame.
  return model.record_cfa != 0 || rule.slot_of(model.frame_pointer) == nullptr;
}

// Whether the frame pointer points to the record of the walker's frame, as far as can be told.
bool owns_record(const Walker& walker, const phost_abi& abi) {
  const Rule& rule = *walker.place().rule;
  const Registers& registers = walker.registers();
  if (!rule.is_known()) {
    return true;
  }
  if (!rule.cfa.empty()) {  // a realigned frame keeps a copy of its return address in a record
    return rule.cfa[0].number == abi.frames->frame_pointer;
  }
  const Rule::Slot* pc = rule.slot_of(pc_number);
  const Evaluation cfa = frame_address(rule, abi, registers, walker.stack());
  return pc != nullptr && cfa.value &&
         *cfa.value + pc->offset ==
             registers.value[abi.frames->frame_pointer] + abi.frames->record_return;
}

// At a probe on a function's entry, Linux 6.11 and later put in the caller themselves.
bool repeats_caller(const phost_unwind_job& job, const StackCopy& stack, Chain chain) {
  if (job.count < 2 || chain.empty() || chain[0] != job.frames[1].address) {
    return false;
  }
  // In a recursion the records hold that address too, so count how many of them do.
  const phost_frame_model& model = *job.abi->frames;
  std::optional<uint64_t> fp = job.sample->registers->value[model.frame_pointer];
  for (const uint64_t address : chain) {
    const std::optional<uint64_t> recorded =
        fp.and_then([&](uint64_t record) { return stack.word(record + model.record_return); });
    if (address != chain[0] || !recorded) {
      return address == chain[0] && (job.flags & PHOST_JOB_PROBE) != 0;
    }
    if (*recorded != address) {
      return true;
    }
    fp = stack.word(*fp + model.record_link);
  }
  return false;
}

// Adds the callers of `last`. `skipping` says that the first of them is not its direct caller.
uint32_t add_callers(FrameList& frames, Place last, bool skipping, Chain chain) {
  const phost_unwind_job& job = frames.job();
  // A recording may lack a mapping, so only the unmapped addresses at the end count as rubbish.
  const size_t length = chain.size();
  while (!chain.empty() &&
         find_mapping(*job.space, (chain.back() & job.abi->frames->address_mask) - 1) == nullptr) {
    chain = chain.first(chain.size() - 1);
  }
  bool has_gap = false;
  for (const uint64_t address : chain) {
    if (last.rule->outermost) {
      break;
    }
    if (frames.is_full()) {
      return PHOST_STACK_MAX_FRAMES;
    }
    last = frames.locate_return(address);
    if (skipping && !last.is_plausible()) {
      return PHOST_STACK_NO_UNWIND_INFO;
    }
    frames.add(last, skipping ? PHOST_FRAME_GUESSED : 0);
    has_gap = has_gap || skipping;
    skipping = lacks_record(*last.rule, *job.abi);
  }
  if (last.rule->outermost) {
    return has_gap ? PHOST_STACK_UNVERIFIED : PHOST_STACK_COMPLETE;
  }
  if (job.sample->user_chain_count + job.sample->kernel_chain_count >= kernel_frame_limit) {
    return PHOST_STACK_MAX_FRAMES;
  }
  if (skipping) {
    return PHOST_STACK_NO_UNWIND_INFO;
  }
  return chain.size() != length ? PHOST_STACK_NO_MAPPING : PHOST_STACK_UNVERIFIED;
}

}  // namespace

uint32_t unwind_chain(FrameList& frames) {
  const phost_unwind_job& job = frames.job();
  const phost_stack_sample& sample = *job.sample;
  const Chain chain(sample.user_chain, sample.user_chain_count);
  const uint32_t fp = job.abi->frames->frame_pointer;
  if (sample.registers == nullptr || fp == PHOST_NO_REGISTER ||
      (sample.registers->valid & bit(fp)) == 0) {
    if (chain.empty()) {
      return PHOST_STACK_NO_REGISTERS;
    }
    const Place first = frames.locate(chain[0], false);
    frames.add(first);
    return add_callers(frames, first, lacks_record(*first.rule, *job.abi), chain.subspan(1));
  }
  Walker walker(frames);
  if (chain.empty()) {  // a source that has no chain to give copies the whole stack instead
    return walker.finish();
  }
  for (;;) {
    // If a function has used the register for something else, the kernel walked rubbish.
    const bool intact =
        walker.registers().has(fp) && walker.registers().value[fp] == sample.registers->value[fp];
    const bool joined = intact && owns_record(walker, *job.abi);
    const uint32_t end = joined ? uint32_t{PHOST_STACK_NONE} : walker.step();
    if (joined || (intact && end == PHOST_STACK_COPY_TOO_SHORT)) {
      const size_t taken = repeats_caller(job, walker.stack(), chain.subspan(1)) ? 2 : 1;
      return add_callers(frames, walker.place(), !joined, chain.subspan(taken));
    }
    if (end != PHOST_STACK_NONE) {
      return end;
    }
  }
}

}  // namespace phost::unwind
