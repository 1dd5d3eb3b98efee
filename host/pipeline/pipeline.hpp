// source -> order -> process model -> unwinder -> | queue | -> sink
#pragma once

#include <atomic>
#include <optional>
#include <span>

#include "pipeline/queue.hpp"
#include "pipeline/sources.hpp"
#include "pipeline/stacks.hpp"
#include "pipeline/tally.hpp"

namespace phost {

class Target;

// What a live command wants. Its arrays must outlive the pipeline.
struct LiveRequest {
  uint32_t feeds = 0;  // MAPPINGS is added if stacks or samples need it
  std::span<const phost_syscall_plan> plans;
  bool unknown_syscalls = false;
  std::span<const phost_event_type* const> types;
  uint64_t buffer_bytes = 0;
  const char* only_source = nullptr;  // by name, if no other could serve
};

// Throws if no architecture plugin knows this machine.
const phost_abi& native_abi(Registry& registry);

// The calling thread drains and unwinds, and a second thread runs the sink.
class Pipeline {
 public:
  // Live, for a prepared target.
  Pipeline(Registry& registry, const StackOptions& stacks, Target& target,
           const LiveRequest& request);
  // From a recording. With PHOST_FEED_SYSCALLS, recorded syscalls arrive as such and not as
  // samples.
  Pipeline(Registry& registry, const StackOptions& stacks, const std::string& path,
           uint32_t feeds = 0);

  // The traced kernel's. Null for a recording of an architecture that no plugin knows.
  [[nodiscard]] const phost_abi* abi() const { return abi_; }
  // Those known at the start. A recording in a pipe can bring more.
  [[nodiscard]] std::span<const phost_event_type* const> types() const { return types_; }
  // What the first source, such as a recording, says of itself.
  [[nodiscard]] const phost_source_info& info() const { return sources_.first_info(); }
  // What samples of a type hold, or with null what syscall entries do.
  phost_stack_request stack_request(const phost_event_type* type) { return stacks_->request(type); }

  // Starts the workload, feeds the sink to the end, tells the user what is missing, and returns
  // phost's exit status. If reading fails, the sink still gets and finishes what came before.
  int run(Sink& sink);
  // Ends the run early. For a sink that cannot wait for an event to refuse.
  void stop() { sink_done_ = true; }

 private:
  bool deliver(const phost_event& raw);
  void drain_live();
  void drain_to_end();

  Registry& registry_;
  Target* target_ = nullptr;
  const phost_abi* abi_ = nullptr;
  std::string path_;
  std::span<const phost_event_type* const> types_;
  Processes processes_;
  std::optional<Stacks> stacks_;
  Sources sources_;
  Queue queue_;
  Tally tally_;
  uint64_t start_ns_ = 0;  // of what is not ignored
  std::atomic<bool> sink_done_ = false;
};

}  // namespace phost
