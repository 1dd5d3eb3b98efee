/* Runs the decoders' capture rules, which <phost/capture.h> defines. */
#ifndef PHOST_BPF_RULES_H
#define PHOST_BPF_RULES_H

#include "descriptors.h"

#define PHASE(when) (1U << (when))

static __always_inline uint32_t padded(uint32_t length) { return (length + 7) & ~7U; }

static __always_inline const struct plan* plan_at(uint32_t index) {
  return &tables.plans[index & (MAX_PLANS - 1)];
}

/* Moves on to the next plan unless this one's selectors hold. */
__noinline int pass_over_plan(struct scratch* scratch) {
  if (!scratch) {
    return 0;
  }
  uint64_t differences = 0;
  for (int i = 0; i < PHOST_MAX_SELECTORS; ++i) {
    const phost_selector* selector = &plan_at(scratch->plan)->selectors[i];
    differences |= (scratch->arguments[selector->argument & 7] & selector->mask) ^ selector->value;
  }
  if (!differences) {
    return 0;
  }
  ++scratch->plan;
  return 1;
}
DEFINE_REPEAT(pass_over_plans, pass_over_plan, 16, struct scratch*)
DEFINE_REPEAT(pass_over_many_plans, pass_over_plans, 16, struct scratch*)
DEFINE_REPEAT(choose_plan, pass_over_many_plans, 16, struct scratch*)

static __always_inline uint64_t number_at(const uint8_t* bytes, uint32_t width) {
  switch (width) {
    case 1:
      return *bytes;
    case 2:
      return *(const uint16_t*)bytes;
    case 4:
      return *(const uint32_t*)bytes;
    default:
      return *(const uint64_t*)bytes;
  }
}

/* Leaves a field in scratch->address. `at` is its offset in the payload. */
__noinline int read_field(struct scratch* scratch, uint32_t at, uint32_t width) {
  if (scratch) {
    scratch->address = number_at(payload_at(scratch, at), width);
  }
  return 0;
}

/* `element` is the payload offset of the parent's element, and `room` what was captured from there
 * on. Returns false for a field beyond that. */
static __always_inline bool read_operand(struct scratch* scratch, const phost_operand* operand,
                                         uint32_t element, uint32_t room, uint64_t* value) {
  if (operand->from == PHOST_FROM_FIELD) {
    if (operand->value + operand->width > room) {
      return false;
    }
    read_field(scratch, element + operand->value, operand->width);
    *value = scratch->address;
  } else {
    *value = operand->from == PHOST_FROM_CONSTANT ? operand->value
                                                  : scratch->arguments[operand->value & 7];
    *value &= ~0ULL >> ((64 - 8 * operand->width) & 63);
  }
  return true;
}

__noinline int capture_pointer(struct scratch* scratch) {
  if (!scratch) {
    return 0;
  }
  const uint32_t width = at_most(scratch->word_size, 8);
  uint8_t* to = payload_at(scratch, scratch->used + scratch->length) + sizeof(phost_capture);
  if (bpf_probe_read_user(to, width, (const char*)scratch->address + scratch->length)) {
    scratch->missed_memory = 1;
    return 0;
  }
  if (!number_at(to, width)) {
    scratch->flags = 0;
    return 0;
  }
  if (scratch->length + width > scratch->limit) {
    return 0;
  }
  scratch->length += width;
  return 1;
}
DEFINE_REPEAT(capture_pointers, capture_pointer, 64, struct scratch*)

/* Each of these fills in the bytes, length and flags of a capture, and returns whether there is
 * one. */
static __always_inline int capture_pointer_array(struct scratch* scratch) {
  scratch->length = 0;
  scratch->flags = PHOST_CAPTURE_CUT;
#pragma nounroll
  for (int round = 0; round < 64 && capture_pointers(scratch); ++round) {
  }
  return scratch->length != 0 || scratch->flags == 0;
}

static __always_inline int capture_string(struct scratch* scratch) {
  /* One byte more than the limit tells a string that fits from one that is cut. */
  const long size = bpf_probe_read_user_str(capture_bytes(scratch),
                                            at_most(scratch->limit, PHOST_MAX_CAPTURE) + 2,
                                            (const void*)scratch->address);
  if (size < 0) {
    scratch->missed_memory = 1;
    return 0;
  }
  /* The size includes the NUL, but Linux 6.1 gives 0 for an empty string. */
  const uint32_t length = size ? size - 1 : 0;
  scratch->length = MIN(length, scratch->limit);
  scratch->flags = length > scratch->limit ? PHOST_CAPTURE_CUT : 0;
  return 1;
}

static __always_inline int capture_memory(struct scratch* scratch, uint64_t wanted) {
  const void* from = (const void*)scratch->address;
  scratch->length = MIN(wanted, scratch->limit);
  if (!scratch->length) {
    return 0;
  }
  if (bpf_probe_read_user(capture_bytes(scratch), at_most(scratch->length, PHOST_MAX_CAPTURE),
                          from)) {
    scratch->missed_memory = 1;
    const uint32_t rest_of_page = config.page_size - (scratch->address & (config.page_size - 1));
    if (rest_of_page >= scratch->length ||
        bpf_probe_read_user(capture_bytes(scratch), at_most(rest_of_page, PHOST_MAX_CAPTURE),
                            from)) {
      return 0;
    }
    scratch->length = rest_of_page;
  }
  scratch->flags = scratch->length < wanted ? PHOST_CAPTURE_CUT : 0;
  return 1;
}

/* Runs a rule once, and appends its capture to the payload. */
__noinline int apply_rule(struct scratch* scratch, const phost_capture_rule* rule, uint32_t element,
                          uint32_t room) {
  const uint32_t overhead = sizeof(phost_capture) + 16;
  if (!scratch || !rule || scratch->used + overhead >= PHOST_MAX_CAPTURE_TOTAL) {
    return 0;
  }
  uint64_t wanted = 0;
  uint64_t address = 0;
  if (!read_operand(scratch, &rule->length, element, room, &wanted) ||
      !read_operand(scratch, &rule->address, element, room, &address)) {
    return 0;
  }
  scratch->address = address;
  wanted = MIN(wanted, UINT32_MAX) * rule->scale + rule->extra;
  const uint32_t free_bytes = PHOST_MAX_CAPTURE_TOTAL - scratch->used - overhead;
  scratch->limit = MIN(rule->cap, free_bytes);
  scratch->kind = rule->kind;
  scratch->flags = 0;

  int captured = 0;
  if (rule->kind == PHOST_CAPTURE_DESCRIPTOR) {
    scratch->address = (uint32_t)scratch->address;
    captured = capture_descriptor(scratch) && scratch->length <= free_bytes;
  } else if (!scratch->address) {
    return 0;
  } else if (rule->kind == PHOST_CAPTURE_BYTES) {
    captured = capture_memory(scratch, wanted);
  } else if (rule->kind == PHOST_CAPTURE_STRING) {
    captured = capture_string(scratch);
  } else {
    captured = capture_pointer_array(scratch);
  }
  if (captured) {
    *(phost_capture*)payload_at(scratch, scratch->used) = (phost_capture){
        .address = scratch->address,
        .length = scratch->length,
        .when = rule->when == PHOST_AT_ENTRY ? PHOST_AT_ENTRY : PHOST_AT_EXIT,
        .kind = scratch->kind,
        .flags = scratch->flags,
    };
    /* The padding would otherwise show what an earlier call left there. */
    *(uint64_t*)(payload_at(scratch, scratch->used + scratch->length) + sizeof(phost_capture)) = 0;
    scratch->used += sizeof(phost_capture) + padded(scratch->length);
  }
  return 0;
}

static __always_inline uint32_t* start_of_rule(struct scratch* scratch, uint32_t rule) {
  return &scratch->rule_start[at_most(rule, PHOST_MAX_CAPTURE_RULES)];
}

/* Does the next thing that the rules ask: one rule, or one element of a parent's captures. */
__noinline int rule_step(struct scratch* scratch) {
  if (!scratch) {
    return 0;
  }
  const phost_capture_rule* rule =
      &tables.rules[(scratch->first_rule + scratch->rule) & (MAX_RULES - 1)];
  if (!(scratch->phases & PHASE(rule->when & 3))) {
    /* Not now. */
  } else if (rule->address.from != PHOST_FROM_FIELD && rule->length.from != PHOST_FROM_FIELD) {
    apply_rule(scratch, rule, 0, 0);
  } else {
    const uint32_t at = *start_of_rule(scratch, rule->parent) + scratch->parent_capture;
    if (at < *start_of_rule(scratch, rule->parent + 1)) {
      const uint32_t length = ((const phost_capture*)payload_at(scratch, at))->length;
      const uint32_t offset = scratch->element++ * rule->stride;
      apply_rule(scratch, rule, at + sizeof(phost_capture) + offset, length - offset);
      if (!rule->stride || offset + rule->stride >= length ||
          scratch->element == rule->max_elements) {
        scratch->parent_capture += sizeof(phost_capture) + padded(length);
        scratch->element = 0;
      }
      return 1;
    }
  }
  scratch->parent_capture = 0;
  *start_of_rule(scratch, ++scratch->rule) = scratch->used;
  return scratch->rule < scratch->rule_count;
}
DEFINE_REPEAT(rule_steps, rule_step, 64, struct scratch*)
DEFINE_REPEAT(many_rule_steps, rule_steps, 64, struct scratch*)

/* Fills the payload by the rules of scratch->plan for some phases. The arguments are in place. */
static __always_inline void run_rules(struct scratch* scratch, uint32_t phases) {
  const struct plan* plan = plan_at(scratch->plan);
  scratch->used = 0;
  scratch->missed_memory = 0;
  if (!(plan->phases & phases)) {
    return;
  }
  scratch->phases = phases;
  scratch->first_rule = plan->first_rule;
  scratch->rule_count = plan->rule_count;
  scratch->rule = 0;
  scratch->parent_capture = 0;
  scratch->element = 0;
  scratch->rule_start[0] = 0;
  /* Most plans have no more than two rules. */
  if (rule_step(scratch) && rule_step(scratch)) { /* NOLINT(misc-redundant-expression) */
    many_rule_steps(scratch);
  }
}

#endif
