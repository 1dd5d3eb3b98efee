#include "sampling_terms.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "procfs/kernel_file.hpp"

namespace phost::perf {
namespace {

constexpr uint64_t default_frequency = 4000;

struct BranchKind {
  std::string_view name;
  uint64_t bits;
};

constexpr BranchKind branch_kinds[] = {
    {"any", PERF_SAMPLE_BRANCH_ANY},
    {"any_call", PERF_SAMPLE_BRANCH_ANY_CALL},
    {"any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN},
    {"call", PERF_SAMPLE_BRANCH_CALL},
    {"ind_call", PERF_SAMPLE_BRANCH_IND_CALL},
    {"ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP},
    {"cond", PERF_SAMPLE_BRANCH_COND},
    {"stack", PERF_SAMPLE_BRANCH_CALL_STACK},
    {"u", PERF_SAMPLE_BRANCH_USER},
    {"k", PERF_SAMPLE_BRANCH_KERNEL},
    {"hv", PERF_SAMPLE_BRANCH_HV},
    {"abort_tx", PERF_SAMPLE_BRANCH_ABORT_TX},
    {"in_tx", PERF_SAMPLE_BRANCH_IN_TX},
    {"no_tx", PERF_SAMPLE_BRANCH_NO_TX},
    {"no_flags", PERF_SAMPLE_BRANCH_NO_FLAGS},
    {"no_cycles", PERF_SAMPLE_BRANCH_NO_CYCLES},
    {"save_type", PERF_SAMPLE_BRANCH_TYPE_SAVE},
    {"hw_index", PERF_SAMPLE_BRANCH_HW_INDEX},
    {"priv", PERF_SAMPLE_BRANCH_PRIV_SAVE},
};

void set_branch_filter(std::string_view text, perf_event_attr& attr) {
  attr.branch_sample_type = 0;
  attr.sample_type &= ~uint64_t{PERF_SAMPLE_BRANCH_STACK};
  if (text == "no") {
    return;
  }
  while (!text.empty()) {
    const std::string_view name = procfs::take_until(text, ',');
    const auto* kind = std::ranges::find(branch_kinds, name, &BranchKind::name);
    if (kind == std::end(branch_kinds)) {
      std::string remedy = "the filters are";
      for (const BranchKind& each : branch_kinds) {
        remedy += fmt::format(" {}", each.name);
      }
      throw bad_event(fmt::format("'{}' is not a branch filter", name), remedy);
    }
    attr.branch_sample_type |= kind->bits;
  }
  if ((attr.branch_sample_type & ~uint64_t{PERF_SAMPLE_BRANCH_PLM_ALL}) == 0) {
    attr.branch_sample_type |= PERF_SAMPLE_BRANCH_ANY;
  }
  attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
}

void set_rate(uint64_t rate, bool per_second, perf_event_attr& attr) {
  attr.sample_period = rate;
  attr.freq = per_second;
}

uint64_t positive(const Term& term, uint64_t most) {
  if (term.number() == 0 || term.number() > most) {
    throw bad_event(fmt::format("the term '{}' must be from 1 to {}", term.key, most));
  }
  return term.number();
}

std::string text_of(const Term& term) {
  if (!term.value || term.value->empty()) {
    throw bad_event(fmt::format("the term '{}' needs a value", term.key));
  }
  return *term.value;
}

struct SamplingTerm {
  std::string_view key;
  void (*apply)(const Term& term, EventType& type);
};

constexpr SamplingTerm sampling_terms[] = {
    {"period",
     [](const Term& term, EventType& type) {
       set_rate(positive(term, INT64_MAX), false, type.attributes);
     }},
    {"freq", [](const Term& term,
                EventType& type) { set_rate(positive(term, INT64_MAX), true, type.attributes); }},
    {"name",
     [](const Term& term, EventType& type) {
       type.label = text_of(term);
       type.named = true;
     }},
    {"call-graph", [](const Term& term, EventType& type) { type.unwinder = text_of(term); }},
    {"max-stack",
     [](const Term& term, EventType& type) { type.max_stack = positive(term, UINT32_MAX); }},
    {"stack-size",
     [](const Term& term, EventType& type) { type.stack_bytes = positive(term, UINT32_MAX); }},
    {"branch_type",
     [](const Term& term, EventType& type) { set_branch_filter(text_of(term), type.attributes); }},
};

}  // namespace

bool is_sampling_term(const Term& term) {
  return std::ranges::count(sampling_terms, term.key, &SamplingTerm::key) != 0;
}

void configure_sampling(const phost_event_spec& spec, std::span<const Term> terms,
                        EventType& type) {
  perf_event_attr& attr = type.attributes;
  if (spec.period != 0) {
    set_rate(spec.period, false, attr);
  } else if (type.kind != PHOST_TYPE_COUNTER || attr.type == PERF_TYPE_BREAKPOINT) {
    set_rate(1, false, attr);
  } else {
    set_rate(spec.frequency != 0 ? spec.frequency : default_frequency, true, attr);
  }
  if (spec.branch_filter != nullptr) {
    set_branch_filter(spec.branch_filter, attr);
  }
  for (const Term& term : terms) {
    const auto* found = std::ranges::find(sampling_terms, term.key, &SamplingTerm::key);
    if (found != std::end(sampling_terms)) {
      found->apply(term, type);
    }
  }

  attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  // With this field, the kernel samples every hit of a software event that has a fixed period.
  const bool weighed = type.kind != PHOST_TYPE_COUNTER || (spec.flags & PHOST_SPEC_PERIOD) != 0;
  if (attr.freq != 0 || (weighed && attr.sample_period == 1)) {
    attr.sample_type |= PERF_SAMPLE_PERIOD;
  }
  if (type.kind == PHOST_TYPE_TRACEPOINT) {
    attr.sample_type |= PERF_SAMPLE_RAW;
  }
  if (type.kind != PHOST_TYPE_COUNTER || (spec.flags & PHOST_SPEC_CPU) != 0) {
    attr.sample_type |= PERF_SAMPLE_CPU;
  }
  if ((spec.flags & PHOST_SPEC_ADDRESS) != 0) {
    attr.sample_type |= PERF_SAMPLE_ADDR;
  }
}

}  // namespace phost::perf
