#include "pipeline/stacks.hpp"

#include <fmt/core.h>

#include <phost/cxx/address_space.hpp>

#include "cli/values.hpp"

namespace phost {
namespace {

// More than the largest stack copy can hold.
constexpr uint32_t frame_limit = 1U << 18;
constexpr std::string_view no_stacks = "no";

uint32_t chain_flags(uint32_t index) { return index == 0 ? 0 : PHOST_FRAME_RETURN; }

}  // namespace

Stacks::Stacks(Registry& registry, StackOptions options, const phost_abi* abi, bool live)
    : registry_(registry),
      options_(std::move(options)),
      abi_(abi),
      live_(live),
      frames_(std::make_unique_for_overwrite<phost_frame[]>(frame_limit)) {
  if (const phost_interface* named = registry.named(PHOST_UNWINDER_ID);
      named != nullptr && options_.call_graph.value_or("").empty()) {
    options_.call_graph = named->name;
  }
  if (options_.stack_bytes == 0) {
    options_.stack_bytes = parse_number(setting(registry, "call-graph.dump-size", "0"), UINT32_MAX);
  }
}

std::string Stacks::mode_for(const phost_event_type* type) const {
  std::optional<std::string> mode = live_ ? options_.call_graph : std::nullopt;
  if (type != nullptr && type->call_graph != nullptr && (*type->call_graph != '\0' || !mode)) {
    mode = type->call_graph;
  }
  const bool limited = options_.max_stack != 0 || (type != nullptr && type->max_stack != 0);
  if (!mode && !(live_ && limited)) {
    return std::string(no_stacks);
  }
  if (!mode.value_or("").empty()) {
    return *mode;
  }
  if (const std::string_view usual = setting(registry_, "call-graph.record-mode");
      live_ && !usual.empty()) {
    return std::string(usual);
  }
  return abi_ != nullptr ? abi_->unwinders[0] : std::string(no_stacks);
}

// An architecture's list speaks of the methods that it knows. A plugin that the user named may
// bring another.
void Stacks::require_supported(const std::string& mode) const {
  const phost_interface* named = registry_.named(PHOST_UNWINDER_ID);
  std::string supported;
  for (const char* const* name = abi_->unwinders; *name != nullptr; ++name) {
    if (mode == *name) {
      return;
    }
    supported += fmt::format("{}--call-graph {}", supported.empty() ? "" : " or ", *name);
  }
  if (named == nullptr || mode != named->name || registry_.is_installed("unwind-" + mode)) {
    throw Error(PHOST_UNSUPPORTED,
                fmt::format("there is no '{}' unwinding on {}", mode, abi_->name),
                "use " + supported);
  }
}

const Stacks::Unwinder& Stacks::unwinder(const std::string& mode) {
  std::unique_ptr<Unwinder>& open = unwinders_[mode];
  if (!open) {
    if (live_) {
      require_supported(mode);
    }
    open = std::make_unique<Unwinder>(registry_, PHOST_UNWINDER_ID, mode.c_str());
  }
  return *open;
}

const Stacks::Plan& Stacks::plan(const phost_event_type* type) {
  if (const auto found = plans_.find(type); found != plans_.end()) {
    return found->second;
  }
  Plan plan;
  const uint32_t limit =
      type != nullptr && type->max_stack != 0 && (live_ || options_.max_stack == 0)
          ? type->max_stack
          : options_.max_stack;
  plan.max_frames = limit != 0 ? std::min(limit, frame_limit) : frame_limit;
  if (const std::string mode = mode_for(type); mode != no_stacks && !options_.ip_only) {
    plan.unwinder = &unwinder(mode);
    plan.request = (*plan.unwinder)->request;
    const uint32_t bytes =
        type != nullptr && type->stack_bytes != 0 ? type->stack_bytes : options_.stack_bytes;
    plan.request.memory_limit = bytes != 0 ? bytes : plan.request.memory_limit;
    plan.request.needs |= type != nullptr ? PHOST_NEED_KERNEL_CHAIN : 0;
  }
  return plans_[type] = plan;
}

void Stacks::unwind(Event& event, Processes& processes) {
  const auto* sample = event.kind == PHOST_EVENT_SAMPLE ? &event.as<phost_sample>() : nullptr;
  const phost_stack_sample* raw = event.stack;
  uint32_t count = 0;
  if (raw != nullptr && !options_.keep_raw) {
    const Plan& chosen = plan(sample != nullptr ? sample->type : nullptr);
    if (chosen.unwinder != nullptr ||
        (raw->user_chain_end != PHOST_STACK_NONE && !options_.ip_only)) {
      for (; count < std::min(raw->kernel_chain_count, chosen.max_frames); ++count) {
        frames_[count] = processes.kernel_frame(raw->kernel_chain[count], chain_flags(count));
      }
      event.stack_end = count < chosen.max_frames ? user_frames(event, chosen, processes, count)
                                                  : uint32_t{PHOST_STACK_MAX_FRAMES};
    }
    branches_only_ = {.size = sizeof branches_only_,
                      .branches = raw->branches,
                      .branch_count = raw->branch_count,
                      .branch_index = raw->branch_index,
                      .branch_capacity = raw->branch_capacity};
    event.stack = raw->branch_count != 0 ? &branches_only_ : nullptr;
    if (options_.locate_branches) {
      branch_frames_.clear();
      for (const phost_branch& branch : std::span(raw->branches, raw->branch_count)) {
        branch_frames_.push_back(processes.any_frame(event, branch.from));
        branch_frames_.push_back(processes.any_frame(event, branch.to));
      }
      event.branch_frames = branch_frames_;
    }
  }
  if (count == 0 && sample != nullptr) {
    frames_[count++] = (sample->flags & PHOST_SAMPLE_KERNEL) != 0
                           ? processes.kernel_frame(sample->ip, 0)
                       : (sample->flags & PHOST_SAMPLE_GUEST) != 0
                           ? frame_in(nullptr, sample->ip, 0)
                           : frame_at(processes.space(event), sample->ip, 0);
  }
  event.frames = {frames_.get(), count};
}

// Appends to the frames, and returns why they end.
uint32_t Stacks::user_frames(const Event& event, const Plan& plan, Processes& processes,
                             uint32_t& count) {
  const phost_stack_sample& raw = *event.stack;
  const phost_address_space& space = processes.space(event);
  const uint32_t room = plan.max_frames - count;
  // A kernel thread has no user side.
  if (count != 0 && raw.registers == nullptr && raw.user_chain_count == 0 &&
      space.mapping_count == 0) {
    return PHOST_STACK_COMPLETE;
  }
  // Nor has one inside execve, whose registers still point into the program that it has left. The
  // new one may have code at the same address.
  if (raw.registers != nullptr && (plan.request.needs & PHOST_NEED_MEMORY) != 0) {
    bool& in_exec = processes.may_be_in_exec(event);
    if (count == 0 || (raw.memory_count != 0 && raw.memory->bytes.size != 0)) {
      in_exec = false;
    } else if (in_exec || find_mapping(space, raw.registers->pc) == nullptr) {
      return PHOST_STACK_COMPLETE;
    }
  }
  // Without an architecture plugin for a recording, its chains can still be shown as they are.
  if (raw.user_chain_end != PHOST_STACK_NONE || event.abi == nullptr) {
    for (uint32_t i = 0; i < std::min(raw.user_chain_count, room); ++i) {
      frames_[count++] =
          frame_at(space, raw.user_chain[i],
                   raw.user_chain_flags != nullptr ? raw.user_chain_flags[i] : chain_flags(i));
    }
    if (raw.user_chain_count > room) {
      return PHOST_STACK_MAX_FRAMES;
    }
    return raw.user_chain_end != PHOST_STACK_NONE ? raw.user_chain_end
                                                  : uint32_t{PHOST_STACK_UNVERIFIED};
  }
  phost_unwind_job job{.size = sizeof job,
                       .tid = event.tid,
                       .abi = raw.abi != nullptr ? raw.abi : event.abi,
                       .space = &space,
                       .sample = &raw,
                       .frames = &frames_[count],
                       .capacity = room};
  if (event.kind == PHOST_EVENT_SAMPLE && event.as<phost_sample>().type->kind == PHOST_TYPE_PROBE) {
    job.flags = PHOST_JOB_PROBE;
  }
  (*plan.unwinder)->unwind(plan.unwinder->get(), &job);
  count += job.count;
  return job.end;
}

}  // namespace phost
