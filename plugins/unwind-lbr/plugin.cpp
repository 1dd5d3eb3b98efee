// Stacks from the processor's last branch record in call-stack mode, where a call pushes an entry
// and a return pops one. An entry's source is the call instruction itself, not a return address.
#include "frame-rules/frame_list.hpp"
#include "frame-rules/unwinder_table.hpp"
#include "stitcher.hpp"

namespace phost::unwind {
namespace {

class BranchUnwinder {
 public:
  explicit BranchUnwinder(const phost_host& host)
      : rules_(host), stitches_(setting(host, "unwind.stitch-lbr", "0") != "0") {}

  uint32_t unwind(phost_unwind_job& job) {
    const phost_stack_sample& sample = *job.sample;
    FrameList frames(rules_.of(*job.abi), job);
    std::span calls(sample.branches, sample.branch_count);
    if (sample.user_chain_count == 0 && calls.empty()) {
      return PHOST_STACK_NO_REGISTERS;
    }
    if (stitches_ && !calls.empty()) {
      const bool whole = frames.locate(calls.back().from, false).rule->outermost;
      calls = stitcher_.stitch(job.tid, sample, whole, job.capacity);
    }

    // Without the sampled address, the entry of the last function called is the best there is.
    const bool exact = sample.user_chain_count != 0;
    Place place = frames.locate(exact ? sample.user_chain[0] : calls[0].to, false);
    frames.add(place, exact ? 0 : PHOST_FRAME_GUESSED);
    for (size_t i = 0; i < calls.size(); ++i) {
      if (frames.is_full()) {
        return PHOST_STACK_MAX_FRAMES;
      }
      place = frames.locate(calls[i].from, false);
      frames.add(place, i < sample.branch_count ? 0 : PHOST_FRAME_GUESSED);
    }

    // A record that overflowed and then saw returns is short but not whole, so its length proves
    // nothing. Only the code of its last frame can.
    if (place.rule->outermost) {
      return PHOST_STACK_COMPLETE;
    }
    const bool full = sample.branch_capacity != 0 && sample.branch_count >= sample.branch_capacity;
    return full || place.rule->is_known() ? PHOST_STACK_BRANCHES_FULL : PHOST_STACK_UNVERIFIED;
  }

 private:
  RuleCache rules_;
  Stitcher stitcher_;
  bool stitches_;
};

constexpr phost_unwinder unwinder =
    unwinder_table<BranchUnwinder>({.needs = PHOST_NEED_BRANCH_CALLS | PHOST_NEED_USER_CHAIN});
constexpr phost_interface provides[] = {{PHOST_UNWINDER_ID, "lbr", &unwinder}, {}};

}  // namespace
}  // namespace phost::unwind

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "unwind-lbr",
    .version = PHOST_VERSION,
    .summary = "reads the processor's record of the calls in progress",
    .provides = phost::unwind::provides,
};
