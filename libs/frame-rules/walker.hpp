// Walking a copied stack, frame by frame.
#pragma once

#include "frame_list.hpp"

namespace phost::unwind {

// Another interpreter of .eh_frame.
class Engine {
 public:
  virtual ~Engine() = default;
  // Like apply(). Returns nothing for a frame that it cannot take.
  virtual std::optional<uint32_t> step(const phost_unwind_job& job, const Place& place,
                                       const StackCopy& stack, Registers& registers) = 0;
};

// CFI is trusted first, then inference from the code, then the frame pointer. Whichever gives a
// return address, it must lie in executable memory and follow a call.
class Walker {
 public:
  // Adds the first frame to an empty list. The job's sample has registers.
  explicit Walker(FrameList& frames, Engine* engine = nullptr);

  // Adds the next frame and returns PHOST_STACK_NONE, or returns why there is none.
  uint32_t step();
  // Adds all the remaining frames, and returns why they end.
  uint32_t finish();

  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] const Registers& registers() const { return registers_; }
  [[nodiscard]] const StackCopy& stack() const { return stack_; }

 private:
  void take_plain_steps();
  [[nodiscard]] bool is_new_thread() const;
  uint32_t follow(const Rule& rule);
  void skip_left_records();
  uint32_t follow_record();
  [[nodiscard]] bool starts_coroutine(const Rule& rule, const Registers& caller) const;
  bool may_move_to(const Registers& caller, const Rule& rule);

  FrameList& frames_;
  Engine* engine_;
  const phost_abi& abi_;
  StackCopy stack_;
  Registers registers_;
  Place place_;
  unsigned descents_ = 0;
};

}  // namespace phost::unwind
