#include "settings.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <phost/cxx/error.hpp>
#include <procfs/tasks.hpp>
#include <span>
#include <string_view>
#include <thread>

namespace phost::bpf {
namespace {

constexpr uint32_t mebibyte = 1 << 20;

std::array<const phost_abi*, MAX_ABIS> abis_of(const phost_source_request& request) {
  return {request.abi, request.abi->compat};
}

std::span<const char* const> syscall_names(const phost_abi& abi) {
  return {abi.uapi->syscall_names, abi.uapi->syscall_count};
}

void describe_machine(const phost_source_request& request, config& out) {
  const auto abis = abis_of(request);
  for (size_t i = 0; i < abis.size() && abis[i] != nullptr; ++i) {
    out.pt_regs[i] = *abis[i]->pt_regs;
    out.word_size[i] = abis[i]->word_size;
  }
  const auto names = syscall_names(*request.abi);
  out.exec_number =
      std::ranges::find_if(
          names,
          [](const char* name) { return name != nullptr && std::string_view(name) == "execve"; }) -
      names.begin();
  out.page_size = getpagesize();
  if (const auto space = procfs::inner_pid_namespace()) {
    out.pid_namespace_device = space->device;
    out.pid_namespace_inode = space->inode;
  }
}

void describe_target(const phost_target& target, config& out) {
  out.target_kind = target.kind;
  out.follows_processes = target.inherit;
  out.follows_threads = target.inherit != 0 || target.tids.count == 0;
  out.filters_cpus = target.cpus.count != 0;
  out.filters_cgroup = target.cgroup != nullptr;
  out.uid = target.uid;
}

void size_stacks(const phost_source_request& request, config& out) {
  uint32_t named_limit = 0;
  bool whole = false;
  const auto wants_memory = [&](phost_stack_request stack) {
    if ((stack.needs & PHOST_NEED_MEMORY) != 0) {
      named_limit = std::max(named_limit, stack.memory_limit);
      // These programs take no user chain, so an unwinder that counts on one needs the whole stack.
      whole |= stack.memory_limit == 0 || (stack.needs & PHOST_NEED_USER_CHAIN) != 0;
    } else if ((stack.needs & PHOST_NEED_REGISTERS) != 0) {
      // A syscall's registers are sent only with a copy of its stack.
      named_limit = std::max(named_limit, 4096U);
    }
    return (stack.needs & (PHOST_NEED_MEMORY | PHOST_NEED_REGISTERS)) != 0;
  };
  out.syscall_stacks = wants_memory(request.syscall_stack);
  for (const phost_sample_request& sample : std::span(request.samples, request.sample_count)) {
    out.sample_stacks |= wants_memory(sample.stack);
  }
  out.stack_limit = whole ? MAX_STACK_BYTES : std::min<uint32_t>(named_limit, MAX_STACK_BYTES);
  // Coroutines run on stacks in the heap, where each copy goes on to the limit.
  out.foreign_stack_limit = whole && out.has_btf != 0 ? mebibyte / 2 : out.stack_limit;
}

// A thread at a syscall or a probe can be slowed. A counter cannot, and samples every processor.
uint32_t usual_ring_size(const phost_source_request& request, const config& out) {
  const bool has_counter = std::ranges::any_of(
      std::span(request.samples, request.sample_count),
      [](const phost_sample_request& sample) { return sample.type->kind == PHOST_TYPE_COUNTER; });
  if (has_counter) {
    return 16 * mebibyte * std::bit_floor(std::clamp(std::thread::hardware_concurrency(), 2U, 16U));
  }
  return (out.syscall_stacks | out.sample_stacks) != 0 ? 32 * mebibyte : 16 * mebibyte;
}

phost_capture_rule spelled_out(phost_capture_rule rule) {
  for (phost_operand* operand : {&rule.address, &rule.length}) {
    operand->width = operand->width != 0 ? operand->width : 8;
    operand->value = operand->from == PHOST_FROM_RESULT ? RESULT_SLOT : operand->value;
  }
  rule.scale = std::max<uint16_t>(rule.scale, 1);
  return rule;
}

}  // namespace

config make_config(const phost_source_request& request, const std::optional<KernelTypes>& types) {
  config out{};
  if (types) {
    out.has_btf = 1;
    out.fields = types->fields;
    out.casts = types->casts;
  }
  describe_machine(request, out);
  describe_target(*request.target, out);
  size_stacks(request, out);
  out.counts_totals = (request.feeds & PHOST_FEED_TOTALS) != 0;
  out.sends_signals = (request.feeds & PHOST_FEED_SIGNALS) != 0;
  out.sends_status = (request.feeds & PHOST_FEED_STATUS) != 0;
  out.slows_down = request.buffer_bytes == 0;
  out.ring_size = request.buffer_bytes != 0
                      ? std::bit_ceil(std::max<uint64_t>(request.buffer_bytes, out.page_size))
                      : usual_ring_size(request, out);
  return out;
}

void fill_tables(const phost_source_request& request, tables& out) {
  const auto abis = abis_of(request);
  for (size_t abi = 0; abi < abis.size() && abis[abi] != nullptr && request.unknown_syscalls != 0;
       ++abi) {
    const auto names = syscall_names(*abis[abi]);
    for (size_t number = 0; number <= MAX_SYSCALLS; ++number) {
      if (number >= names.size() || names[number] == nullptr) {
        out.first_plan[abi][number] = PLAN_BARE;
      }
    }
  }

  uint16_t plan_count = FIRST_GIVEN_PLAN;
  uint16_t rule_count = 0;
  for (const phost_syscall_plan& given : std::span(request.plans, request.plan_count)) {
    if (plan_count == MAX_PLANS || rule_count + given.rule_count > MAX_RULES ||
        given.number >= MAX_SYSCALLS) {
      throw Error(PHOST_UNSUPPORTED,
                  "the decoders need more than " + std::to_string(MAX_PLANS) + " variants or " +
                      std::to_string(MAX_RULES) + " capture rules",
                  "narrow the syscalls with -e, or remove a decoder plugin");
    }
    if (uint16_t& first = out.first_plan[given.abi == abis[0] ? 0 : 1][given.number];
        first <= PLAN_BARE) {
      first = plan_count;
    }
    plan& added = out.plans[plan_count++];
    std::ranges::copy(given.selectors, added.selectors);
    added.has_selectors = std::ranges::any_of(given.selectors, &phost_selector::mask);
    added.first_rule = rule_count;
    added.rule_count = given.rule_count;
    for (const phost_capture_rule& rule : std::span(given.rules, given.rule_count)) {
      out.rules[rule_count++] = spelled_out(rule);
      added.phases |= 1U << rule.when;
    }
  }

  for (const int32_t cpu : std::span(request.target->cpus.ids, request.target->cpus.count)) {
    out.cpus[cpu % MAX_CPUS] = 1;
  }
}

}  // namespace phost::bpf
