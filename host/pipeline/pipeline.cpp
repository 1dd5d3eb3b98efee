#include "pipeline/pipeline.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <algorithm>
#include <future>
#include <phost/cxx/arch.hpp>
#include <phost/cxx/source.hpp>

#include "pipeline/precedence.hpp"
#include "plugins/packages.hpp"
#include "target/interruption.hpp"
#include "target/target.hpp"

namespace phost {
namespace {

constexpr Queue::Limits live_limits{.memory = 48uz << 20, .spill = uint64_t{16} << 30};
constexpr Queue::Limits replay_limits{.memory = 8uz << 20, .spill = 0};
constexpr uint64_t millisecond = 1'000'000;

// Each mapped object and each event on each processor takes a descriptor.
void allow_many_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

bool changes_model(uint32_t kind) {
  return kind >= PHOST_EVENT_MAPPING && kind <= PHOST_EVENT_GONE;
}

}  // namespace

const phost_abi& native_abi(Registry& registry) {
  utsname system{};
  uname(&system);
  const phost_abi* abi = abi_of_machine(registry, system.machine);
  if (abi == nullptr) {
    throw Error(PHOST_UNSUPPORTED,
                fmt::format("no plugin knows the architecture {}", system.machine),
                install_advice(registry, "arch-"));
  }
  return *abi;
}

Pipeline::Pipeline(Registry& registry, const StackOptions& stacks, Target& target,
                   const LiveRequest& request)
    : registry_(registry),
      target_(&target),
      abi_(&native_abi(registry)),
      types_(request.types),
      processes_(true),
      stacks_(std::in_place, registry, stacks, abi_, true),
      queue_(live_limits) {
  allow_many_descriptors();
  std::vector<phost_sample_request> samples;
  for (const phost_event_type* type : types_) {
    samples.push_back({type, stacks_->request(type)});
  }
  phost_source_request wanted{
      .size = sizeof wanted,
      .feeds = request.feeds,
      .abi = abi_,
      .target = &target.get(),
      .plans = request.plans.data(),
      .plan_count = static_cast<uint32_t>(request.plans.size()),
      .unknown_syscalls = request.unknown_syscalls ? 1U : 0U,
      .samples = samples.data(),
      .sample_count = samples.size(),
      .buffer_bytes = request.buffer_bytes,
  };
  if ((request.feeds & PHOST_FEED_SYSCALLS) != 0) {
    wanted.syscall_stack = stacks_->request(nullptr);
  }
  // Only perf_event's types, which have an attr, reach into user space.
  if (wanted.syscall_stack.needs != 0 ||
      std::ranges::any_of(types_, [](const auto* type) { return type->attr.size != 0; })) {
    wanted.feeds |= PHOST_FEED_MAPPINGS;
  }
  catch_interruptions();
  sources_.open(registry, wanted, request.only_source);
}

Pipeline::Pipeline(Registry& registry, const StackOptions& stacks, const std::string& path,
                   uint32_t feeds)
    : registry_(registry), path_(path), processes_(false), queue_(replay_limits) {
  allow_many_descriptors();
  sources_.open(registry,
                {.size = sizeof(phost_source_request),
                 .feeds = feeds | PHOST_FEED_RECORDING,
                 .path = path_.c_str()},
                registry.named(PHOST_SOURCE_ID) == nullptr ? "file" : nullptr);
  const phost_source_info& info = sources_.first_info();
  abi_ = info.abi;
  types_ = {info.types, info.type_count};
  stacks_.emplace(registry, stacks, abi_, false);
  if ((feeds & PHOST_FEED_SYSCALLS) != 0 && !types_.empty()) {
    stacks_->unwind_syscalls_like(types_.front());
  }
}

int Pipeline::run(Sink& sink) {
  std::future<void> output = std::async(std::launch::async, [&] {
    const auto leave = [this] {
      sink_done_ = true;
      queue_.abandon();
    };
    try {
      queue_.feed(sink);
    } catch (...) {
      leave();
      throw;
    }
    leave();
    sink.finish();
  });

  std::exception_ptr failure;
  const auto attempt = [&failure](const auto& step) {
    try {
      step();
    } catch (...) {
      failure = failure ? failure : std::current_exception();
    }
  };
  int status = 0;
  attempt([&] {
    if (target_ != nullptr) {
      drain_live();
    }
    drain_to_end();
  });
  queue_.close();
  if (target_ != nullptr) {
    attempt([&] { status = target_->finish(interruption().signal); });
  }
  attempt([&] { output.get(); });
  for (const std::string& line : tally_.summary()) {
    registry_.tell(line);
  }
  if (processes_.objects().ran_short_of_descriptors()) {
    registry_.tell(
        "more files were mapped than phost may hold open, so some frames have no names; "
        "raise 'ulimit -Hn'");
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  return status;
}

bool Pipeline::deliver(const phost_event& raw) {
  Event event{raw};
  phost_frame mapped{};
  if (changes_model(event.kind)) {
    mapped.object = processes_.apply(event);
    event.frames = {&mapped, mapped.object != nullptr ? 1U : 0U};
  } else if (event.kind == PHOST_EVENT_STATUS && target_ != nullptr &&
             target_->workload() != nullptr && event.pid == target_->workload()->pid()) {
    target_->workload()->note_status(event.as<phost_status_change>().wait_status);
  }
  if (event.time_ns < start_ns_ && !changes_model(event.kind)) {
    return true;
  }
  if (event.comm[0] == '\0') {
    std::memcpy(event.comm, processes_.comm(event), sizeof event.comm);
  }
  if (event.abi == nullptr) {
    event.abi = abi_;
  }
  if (event.stack != nullptr || event.kind == PHOST_EVENT_SAMPLE) {
    stacks_->unwind(event, processes_);
  }
  tally_.count(event);
  queue_.push(event);
  return !sink_done_.load(std::memory_order_relaxed);
}

// Sources do not wake this thread for each event, which would cost the traced program more than all
// the rest. It looks every millisecond while events come, and less often when they do not.
void Pipeline::drain_live() {
  constexpr int longest_pause_ms = 16;
  constexpr uint64_t grace_ns = 1000 * millisecond;
  Precedence precedence(target_->get().kind == PHOST_TARGET_WORKLOAD);
  Workload* workload = target_->workload();
  if (workload != nullptr) {
    workload->release();
  }
  if (target_->delay_ns() != 0) {
    start_ns_ = monotonic_ns() + target_->delay_ns();
  }

  const std::function deliver_one = [this](const phost_event& event) { return deliver(event); };
  const std::vector<int> wake_fds = sources_.wake_fds();
  uint64_t flushed_ns = 0;

  uint64_t deadline_ns = UINT64_MAX;
  int pause_ms = 1;
  while (!sink_done_ && !sources_.finished()) {
    precedence.review();
    const uint64_t now_ns = monotonic_ns();
    const bool busy = sources_.drain(now_ns, longest_pause_ms, deliver_one) != 0;
    if (now_ns - flushed_ns > 4 * millisecond || !busy) {
      queue_.flush(sources_.horizon_ns());
      flushed_ns = now_ns;
    } else if (sources_.stops_threads()) {
      continue;
    }
    // An interrupted workload gets a moment to end, so that the trace shows how it does.
    if (const Interruption asked = interruption(); asked.count != 0) {
      if (workload == nullptr || asked.count > 1 || now_ns > deadline_ns) {
        break;
      }
      if (deadline_ns == UINT64_MAX && !asked.from_terminal) {
        workload->signal(asked.signal);
      }
      deadline_ns = std::min(deadline_ns, now_ns + grace_ns);
    }
    pause_ms = busy ? 1 : std::min(2 * pause_ms, longest_pause_ms);
    if (!target_->wait(wake_fds, sources_.stops_threads() ? 0 : pause_ms)) {
      break;
    }
  }
  sources_.stop();
}

void Pipeline::drain_to_end() {
  const std::function deliver_one = [this](const phost_event& event) { return deliver(event); };
  // A live source lets go of its threads as it is read, whether or not the events are wanted.
  while (!sources_.finished() && (target_ != nullptr || !sink_done_)) {
    sources_.drain(UINT64_MAX, target_ != nullptr ? 1 : 100, deliver_one);
  }
}

}  // namespace phost
