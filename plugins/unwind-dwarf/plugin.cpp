#include <phost/draft/arch_plugin.h>

#include "frame-rules/unwinder_table.hpp"
#include "libunwind_engine.hpp"

namespace phost::unwind {
namespace {

class DwarfUnwinder {
 public:
  explicit DwarfUnwinder(const phost_host& host) : rules_(host) {
    const std::string style(setting(host, "unwind.style", "libdw"));
    if (style == "libunwind") {
      engine_ = make_libunwind_engine(host);
    } else if (style != "libdw") {
      throw Error(PHOST_BAD_INPUT, "there is no unwind style '" + style + "'",
                  "use libdw or libunwind");
    }
  }

  uint32_t unwind(phost_unwind_job& job) {
    if (job.sample->registers == nullptr) {
      return PHOST_STACK_NO_REGISTERS;
    }
    FrameList frames(rules_.of(*job.abi), job);
    const uint32_t end = Walker(frames, engine_.get()).finish();
    // In the middle of an exec, the old registers outlive the stack that they point to.
    const bool stack_is_gone = end == PHOST_STACK_COPY_TOO_SHORT && job.sample->memory_count == 0;
    return stack_is_gone ? uint32_t{PHOST_STACK_NO_REGISTERS} : end;
  }

 private:
  RuleCache rules_;
  std::unique_ptr<Engine> engine_;
};

constexpr phost_unwinder unwinder =
    unwinder_table<DwarfUnwinder>({.needs = PHOST_NEED_REGISTERS | PHOST_NEED_MEMORY});
constexpr phost_interface provides[] = {{PHOST_UNWINDER_ID, "dwarf", &unwinder}, {}};
constexpr const char* needs[] = {PHOST_ARCH_ID, nullptr};

}  // namespace
}  // namespace phost::unwind

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "unwind-dwarf",
    .version = PHOST_VERSION,
    .summary = "unwinds copied stacks by their call frame information",
    .provides = phost::unwind::provides,
    .needs = phost::unwind::needs,
};
