#include "chain.hpp"
#include "frame-rules/unwinder_table.hpp"

namespace phost::unwind {
namespace {

class FramePointerUnwinder {
 public:
  explicit FramePointerUnwinder(const phost_host& host) : rules_(host) {}

  uint32_t unwind(phost_unwind_job& job) {
    FrameList frames(rules_.of(*job.abi), job);
    return unwind_chain(frames);
  }

 private:
  RuleCache rules_;
};

constexpr phost_unwinder unwinder = unwinder_table<FramePointerUnwinder>(
    {.needs = PHOST_NEED_USER_CHAIN | PHOST_NEED_REGISTERS | PHOST_NEED_MEMORY,
     .memory_limit = 1024});
constexpr phost_interface provides[] = {{PHOST_UNWINDER_ID, "fp", &unwinder}, {}};

}  // namespace
}  // namespace phost::unwind

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "unwind-fp",
    .version = PHOST_VERSION,
    .summary = "follows frame pointers",
    .provides = phost::unwind::provides,
};
