/* What the BPF programs and their loader agree on. */
#ifndef PHOST_BPF_SHARED_H
#define PHOST_BPF_SHARED_H

#include <phost/capture.h>
#include <phost/draft/arch_plugin.h>
#include <phost/draft/event.h>
#include <phost/draft/target.h>

#include "kernel_fields.h"

#define MAX_ABIS 2 /* the kernel's own and its compat ABI */
#define MAX_SYSCALLS 1024
#define MAX_PLANS 4096
#define MAX_RULES 8192
#define MAX_CPUS 8192
#define MAX_STACK_BYTES (8 << 20)
#define MAX_PT_REGS 384 /* bytes */

/* Constant once the programs are loaded, so the verifier drops the code that is not needed. */
struct config {
  struct kernel_fields fields;
  struct kernel_casts casts;
  phost_pt_regs_layout pt_regs[MAX_ABIS];
  uint32_t word_size[MAX_ABIS];
  uint32_t has_btf;
  uint32_t page_size;
  uint64_t pid_namespace_device;
  uint64_t pid_namespace_inode; /* 0 for the initial namespace */

  uint32_t target_kind;
  uint32_t follows_processes;
  uint32_t follows_threads;
  uint32_t filters_cpus;
  uint32_t filters_cgroup;
  uint32_t exec_number; /* the syscall with which a workload starts */
  int64_t uid;

  uint32_t counts_totals;
  uint32_t sends_signals;
  uint32_t sends_status;
  uint32_t syscall_stacks;
  uint32_t sample_stacks;
  uint32_t stack_limit;         /* bytes of a thread's own stack */
  uint32_t foreign_stack_limit; /* bytes of a stack whose top is not known */
  uint32_t ring_size;
  uint32_t slows_down; /* whether threads wait when the ring is half full */
};

struct plan {
  phost_selector selectors[PHOST_MAX_SELECTORS];
  uint16_t first_rule;
  uint8_t rule_count;
  uint8_t phases; /* bit 1 << when, for each of its rules */
  uint32_t has_selectors;
};

/* Plan 0 stands for a syscall that is not wanted, and plan 1 captures nothing. */
enum { PLAN_UNWANTED, PLAN_BARE, FIRST_GIVEN_PLAN };

/* A call that began before its thread was followed. */
struct blocked_call {
  uint64_t arguments[6];
  uint32_t number;
  uint16_t plan;
  uint16_t abi;
};

/* The loader spells out the zeros that stand for defaults in a rule, and turns PHOST_FROM_RESULT
 * into this argument. */
#define RESULT_SLOT 6

/* Written once, before the programs are attached. */
struct tables {
  uint16_t first_plan[MAX_ABIS][MAX_SYSCALLS + 1]; /* the last entry is for all higher numbers */
  uint32_t reserved;
  struct plan plans[MAX_PLANS];
  phost_capture_rule rules[MAX_RULES];
  uint8_t cpus[MAX_CPUS];
};

enum { PHASE_HELD, PHASE_EXECUTING, PHASE_RUNNING };

/* Seldom written, as every processor reads it for each event. */
struct state {
  uint64_t lost;
  uint64_t unfollowed; /* threads for which there was no room */
  uint64_t uncaptured; /* exits that were sent without their captures */
  uint64_t unended;    /* calls whose entries were sent, and for whose exits there was no room */
  uint64_t throttles;  /* samples after which the kernel paused their counter */
  uint32_t phase;
  uint32_t adopts; /* whether a thread that is not yet known can be a target */
  uint32_t woken;  /* set with a wake-up, and cleared by the reader */
  uint32_t stopped;
};

/* The values of the map of ids that the target names. */
enum { ID_PROCESS = 1, ID_THREAD = 2, ID_EXCLUDED = 4 };

/* When captures are made. Each has its own scratch space on each processor. */
enum { MOMENT_ENTRY, MOMENT_EXIT, MOMENT_EXEC, MOMENTS };

/* A record in the ring is an event or a piece of a stack. Both begin with their kind. */
enum {
  PIECE_REGISTERS = 0x80, /* struct pt_regs; always the first piece */
  PIECE_STACK,            /* of the stack that the thread is on */
  PIECE_INTERRUPTED_STACK,
  PIECE_RETURNS,
  PIECE_KERNEL_CHAIN
};

/* A counter can interrupt a thread between the pieces of another event, so it has its own lane. */
enum { LANE_NONE, LANE_THREAD, LANE_COUNTER };

/* What an event's pieces have in common within their lane. A counter's program stays on its
 * processor, and samples threads that share the id 0: idle ones, and those of other namespaces. */
static inline int32_t owner_of(uint32_t lane, int32_t tid, int32_t cpu) {
  return lane == LANE_COUNTER ? cpu : tid;
}

/* Followed by the event's detail and its payload. */
struct record {
  uint8_t kind; /* PHOST_EVENT_* */
  uint8_t lane; /* of the pieces that came before it */
  uint8_t abi;
  uint8_t detail_size;
  int32_t cpu;
  int32_t pid;
  int32_t tid;
  uint64_t time_ns;
  uint64_t lost; /* so far */
  char comm[16];
};

/* Followed by `length` bytes, and perhaps unused ones. */
struct piece {
  uint8_t kind;
  uint8_t lane;
  uint16_t abi;  /* of the registers */
  int32_t owner; /* see owner_of */
  uint64_t address;
  uint64_t length;
};

/* The detail of a sample. */
struct sample {
  uint64_t cookie;
  uint64_t period;
  uint64_t address;
};

struct totals_key {
  int32_t pid;
  int32_t tid;
  uint32_t number;
  uint16_t abi;
  uint16_t error;
};

/* Bucket 0 ends at 2^LATENCY_SHIFT ns, and each doubling after it has LATENCY_STEPS buckets. */
#define LATENCY_SHIFT 6
#define LATENCY_STEP_BITS 3
#define LATENCY_STEPS (1 << LATENCY_STEP_BITS)
#define LATENCY_BUCKETS 256

struct totals {
  uint64_t count;
  uint64_t total_ns;
  uint64_t min_ns;
  uint64_t max_ns;
  uint64_t last_exit_ns;
  char comm[16]; /* at that time */
  uint32_t buckets[LATENCY_BUCKETS];
};

#endif
