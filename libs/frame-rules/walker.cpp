#include "walker.hpp"

#include <utility>

namespace phost::unwind {
namespace {

// A corrupt stack could otherwise lead round and round.
constexpr unsigned most_descents = 16;
// A frame pointer farther than this above the stack pointer is taken for some other value.
constexpr uint64_t farthest_record = 1 << 20;

// GCC finds a realigned frame's saved registers by the frame pointer, and its CFI goes on saying so
// after the epilogue has restored them and the frame pointer itself.
void allow_for_realigned_epilogue(const Rule& rule, const phost_abi& abi, const Registers& callee,
                                  Registers& caller) {
  const uint32_t fp = abi.frames->frame_pointer;
  const unsigned sp = abi.stack_pointer;
  const auto loads_fp = [&](const Rule::Computed& computed) {
    return computed.number == fp && computed.value.size() > 1;
  };
  if (!rule.cfa.empty() || !callee.has(fp) || std::ranges::none_of(rule.computed, loads_fp) ||
      (callee.value[fp] >= callee.value[sp] && callee.value[fp] < caller.value[sp])) {
    return;
  }
  for (const Rule::Computed& computed : rule.computed) {
    if (computed.number != pc_number && callee.has(computed.number)) {
      caller.set(computed.number, callee.value[computed.number]);
    }
  }
}

}  // namespace

Walker::Walker(FrameList& frames, Engine* engine)
    : frames_(frames),
      engine_(engine),
      abi_(*frames.job().abi),
      stack_(*frames.job().sample, abi_) {
  const phost_registers& given = *frames.job().sample->registers;
  std::ranges::copy(given.value, registers_.value.begin());
  registers_.valid = given.valid;
  registers_.set(pc_number, given.pc);
  place_ = frames.locate(given.pc, false);
  frames.add(place_);
}

uint32_t Walker::finish() {
  const bool fast = engine_ == nullptr && stack_.is_native();
  uint32_t end = PHOST_STACK_NONE;
  while (end == PHOST_STACK_NONE) {
    if (fast) {
      take_plain_steps();
    }
    end = step();
  }
  return end;
}

// The same as step() for nearly all frames, with one bounds check for each. It leaves anything
// unusual, every failure included, to step().
void Walker::take_plain_steps() {
  const unsigned sp = abi_.stack_pointer;
  const phost_memory* part = stack_.part_with(registers_.value[sp], 1);
  if (part == nullptr) {
    return;
  }
  const phost_memory memory = *part;
  const phost_frame_model& model = *abi_.frames;
  Place place = place_;
  while (place.rule->plain && registers_.has(place.rule->cfa_register) && !frames_.is_full()) {
    const Rule& rule = *place.rule;
    const uint64_t cfa = registers_.value[rule.cfa_register] + rule.cfa_offset;
    const uint64_t start = cfa + rule.lowest - memory.address;
    if (start > memory.bytes.size || rule.extent > memory.bytes.size - start ||
        cfa - model.cfa_bias <= registers_.value[sp]) {
      break;
    }
    const auto load = [&](const Rule::Slot& slot) {
      uint64_t value = 0;
      std::memcpy(&value, memory.bytes.data + start + (slot.offset - rule.lowest), sizeof value);
      return value;
    };
    const Place caller = frames_.locate(load(rule.slots.front()) & model.address_mask, true);
    if (caller.object == nullptr || !caller.is_plausible()) {
      break;
    }
    registers_.value[sp] = cfa - model.cfa_bias;
    for (const Rule::Slot& slot : std::span(rule.slots).subspan(1)) {
      registers_.value[slot.number] = load(slot);
    }
    registers_.value[pc_number] = caller.address;
    registers_.valid = (registers_.valid & rule.kept) | rule.loaded | bit(sp);
    place = caller;
    frames_.add(place);
  }
  place_ = place;
}

bool Walker::is_new_thread() const {
  const phost_unwind_job& job = frames_.job();
  const Rule::Origin origin = place_.rule->origin;
  return job.count == 1 && (origin == Rule::inferred || origin == Rule::nowhere) &&
         place_.object != nullptr &&
         place_.object->code().is_new_thread(place_.offset(), *job.sample->registers);
}

uint32_t Walker::step() {
  const Rule& rule = *place_.rule;
  if (rule.outermost || is_new_thread()) {
    return PHOST_STACK_COMPLETE;
  }
  if (frames_.is_full()) {
    return PHOST_STACK_MAX_FRAMES;
  }
  if (rule.is_known()) {
    const uint32_t end = follow(rule);
    if (end == PHOST_STACK_NONE || end == PHOST_STACK_COPY_TOO_SHORT ||
        end == PHOST_STACK_COMPLETE) {
      return end;
    }
    if (!rule.is_guess()) {
      // The CFI may be wrong. The frame pointer would only skip to some older frame.
      const Rule& second = place_.object->infer_at(place_.offset(), place_.is_return);
      return second.is_known() && follow(second) == PHOST_STACK_NONE ? uint32_t{PHOST_STACK_NONE}
                                                                     : end;
    }
  }
  return follow_record();
}

// Go's CFI never restores the frame pointer, so it may still lead through the frames that have been
// left. Those lie between the start of their copy and the stack pointer.
void Walker::skip_left_records() {
  const phost_frame_model& model = *abi_.frames;
  const uint64_t sp = registers_.value[abi_.stack_pointer];
  uint64_t& fp = registers_.value[model.frame_pointer];
  for (uint64_t lowest = 0;
       fp > lowest && fp < sp && stack_.part_with(fp, 0) == stack_.part_with(sp, 0);) {
    lowest = std::exchange(fp, stack_.word(fp + model.record_link).value_or(0));
  }
}

uint32_t Walker::follow_record() {
  const Rule& record = frames_.record();
  if (record.is_known() && place_.rule->origin == Rule::switched) {
    skip_left_records();
  }
  const bool in_kernels_page =
      place_.mapping != nullptr && place_.mapping->object->kind == PHOST_OBJECT_SPECIAL;
  if (record.is_known() && registers_.has(record.cfa_register) && !in_kernels_page) {
    const uint64_t fp = registers_.value[record.cfa_register];
    const bool copied = stack_.part_with(fp, abi_.word_size) != nullptr;
    if (fp % abi_.word_size == 0 &&
        (copied || fp - registers_.value[abi_.stack_pointer] < farthest_record)) {
      const uint32_t end = follow(record);
      if (end == PHOST_STACK_NONE ||
          (end == PHOST_STACK_COPY_TOO_SHORT && place_.rule->origin != Rule::no_object)) {
        return end;
      }
    }
  }
  if (place_.rule->origin == Rule::switched) {
    return PHOST_STACK_COPY_TOO_SHORT;
  }
  if (place_.mapping == nullptr) {
    return PHOST_STACK_NO_MAPPING;
  }
  const bool has_file = place_.object == nullptr || place_.object->code().file() != nullptr;
  return has_file && place_.rule->origin != Rule::no_object ? PHOST_STACK_NO_UNWIND_INFO
                                                            : PHOST_STACK_NO_OBJECT;
}

// Changes nothing if it fails.
uint32_t Walker::follow(const Rule& rule) {
  Registers caller = registers_;
  std::optional<uint32_t> end;
  if (engine_ != nullptr && rule.origin == Rule::eh_frame) {
    end = engine_->step(frames_.job(), place_, stack_, caller);
  }
  if (!end) {
    end = apply(rule, abi_, stack_, caller);
  }
  if (*end != PHOST_STACK_NONE) {
    return *end;
  }
  if (!place_.is_return && !rule.signal) {
    allow_for_realigned_epilogue(rule, abi_, registers_, caller);
  }
  const uint64_t pc = caller.value[pc_number];
  if (pc == 0 && starts_coroutine(rule, caller)) {
    return PHOST_STACK_COMPLETE;
  }
  if (pc == 0 || !may_move_to(caller, rule)) {
    return PHOST_STACK_BAD_FRAME;
  }
  const Place place = rule.signal ? frames_.locate(pc, false) : frames_.locate_return(pc);
  if (!place.is_plausible()) {
    return place.mapping == nullptr ? PHOST_STACK_NO_MAPPING : PHOST_STACK_BAD_FRAME;
  }
  registers_ = caller;
  registers_.value[pc_number] = place.address;
  place_ = place;
  frames_.add(place, rule.is_guess() ? PHOST_FRAME_GUESSED : 0);
  return PHOST_STACK_NONE;
}

// Coroutine libraries start a stack with a return address and a frame pointer of zero. So does a
// page that could not be copied, which holds nothing else.
bool Walker::starts_coroutine(const Rule& rule, const Registers& caller) const {
  constexpr uint64_t smallest_page = 4096;
  const uint32_t fp = abi_.frames->frame_pointer;
  if (rule.is_guess() || rule.signal || fp == PHOST_NO_REGISTER || !caller.has(fp) ||
      caller.value[fp] != 0) {
    return false;
  }
  const uint64_t top = caller.value[abi_.stack_pointer];
  for (uint64_t at = (top - 1) & -smallest_page; at < top; at += abi_.word_size) {
    if (stack_.word(at).value_or(0) != 0) {
      return true;
    }
  }
  return false;
}

// A caller's frame is higher, unless it is on another stack or the callee has pushed nothing yet.
bool Walker::may_move_to(const Registers& caller, const Rule& rule) {
  const uint64_t from = registers_.value[abi_.stack_pointer];
  const uint64_t to = caller.value[abi_.stack_pointer];
  if (to > from || (to == from && !place_.is_return && !rule.signal)) {
    return true;
  }
  return (rule.signal || stack_.part_with(to, 0) != stack_.part_with(from, 0)) &&
         ++descents_ <= most_descents;
}

}  // namespace phost::unwind
