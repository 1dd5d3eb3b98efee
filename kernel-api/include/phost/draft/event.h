/* Events, as sources deliver them. */
#ifndef PHOST_DRAFT_EVENT_H
#define PHOST_DRAFT_EVENT_H

#include "../base.h"
#include "../object.h"

struct phost_abi;
struct phost_emitter;
struct phost_stack_sample;

enum {
  PHOST_TYPE_COUNTER = 1, /* sampled by period or frequency */
  PHOST_TYPE_TRACEPOINT = 2,
  PHOST_TYPE_PROBE = 3 /* made for this run through a probe PMU */
};

/* What samples are samples of. Constant, and valid until the instance that made it closes. */
typedef struct phost_event_type phost_event_type;
struct phost_event_type {
  uint32_t size;
  uint32_t kind;
  const char* name; /* such as "task-clock:u" or "probe_libc:inet_pton" */
  phost_bytes attr; /* its struct perf_event_attr, in the host's byte order */
  /* The unwinder that the event names or that its samples suit. "" for the architecture's default,
   * "no" for none, and null if it does not say. */
  const char* call_graph;
  uint32_t max_stack;             /* or 0 */
  uint32_t stack_bytes;           /* the limit on a stack copy that it names, or 0 */
  const phost_event_type* leader; /* of its group, or null */
  phost_bytes format;             /* a tracepoint's format file */
  /* Emits a key and a value for each field of a sample's payload. Output thread. May be null. */
  void (*print_fields)(const phost_event_type* type, phost_bytes payload,
                       struct phost_emitter* out);
  const void* context; /* its maker's own */
  /* Like print_fields, but emits one string: the payload as the kernel's own trace shows it. */
  void (*print_text)(const phost_event_type* type, phost_bytes payload, struct phost_emitter* out);
};

/* Each kind names its detail, and its payload if it has one. */
enum {
  PHOST_EVENT_SYSCALL_ENTRY = 1, /* phost_syscall_entry; captures */
  PHOST_EVENT_SYSCALL_EXIT = 2,  /* phost_syscall_exit; captures */
  /* No detail; entry captures of the thread's pending call that could be read only later. */
  PHOST_EVENT_LATE_CAPTURES = 3,
  PHOST_EVENT_SAMPLE = 4,         /* phost_sample; raw data */
  PHOST_EVENT_SIGNAL = 5,         /* phost_signal: one is being delivered */
  PHOST_EVENT_STATUS = 6,         /* phost_status_change: a thread is ending */
  PHOST_EVENT_LOST = 7,           /* phost_lost */
  PHOST_EVENT_MAPPING = 8,        /* phost_mapped; the path. The kernel's own have pid -1. */
  PHOST_EVENT_COMM = 9,           /* no detail; `comm` is the thread's new name */
  PHOST_EVENT_EXEC = 10,          /* like COMM, and the process's mappings are gone */
  PHOST_EVENT_FORK = 11,          /* phost_fork */
  PHOST_EVENT_GONE = 12,          /* phost_fork or none; the thread has ended */
  PHOST_EVENT_SWITCH = 13,        /* phost_switch */
  PHOST_EVENT_SYSCALL_TOTALS = 14 /* phost_syscall_totals; phost_latency_bucket entries */
};

/* A detail starts with its size and points to nothing that lives less long than its source. */
typedef struct phost_event {
  uint32_t size;
  uint32_t kind;
  uint64_t time_ns; /* CLOCK_MONOTONIC when live; 0 for the state before tracing began */
  int32_t pid;      /* in phost's PID namespace */
  int32_t tid;
  int32_t cpu; /* or -1 */
  uint32_t reserved;
  char comm[16]; /* padded with NULs; if empty, the host fills it in */
  /* Of the syscall, or else of the user state in `stack`. Null for the machine's own. */
  const struct phost_abi* abi;
  const void* detail;
  phost_bytes payload;
  const struct phost_stack_sample* stack; /* or null */
} phost_event;

typedef struct phost_syscall_entry {
  uint32_t size;
  uint32_t number;
  uint64_t arguments[6];
} phost_syscall_entry;

/* Ends the thread's pending call. An exit without an entry is ignored. */
typedef struct phost_syscall_exit {
  uint32_t size;
  /* The thread's id at entry, which an exec from a thread changes. */
  int32_t entry_tid;
  int64_t result; /* sign-extended from the ABI's word */
} phost_syscall_exit;

enum {
  PHOST_SAMPLE_KERNEL = 1, /* `ip` is in the kernel */
  PHOST_SAMPLE_GUEST = 2   /* it is in a virtual machine or a hypervisor, so in no known mapping */
};

typedef struct phost_sample {
  uint32_t size;
  uint32_t flags;
  const phost_event_type* type;
  uint64_t ip;
  uint64_t period;
  uint64_t address; /* of the data, as in a page fault */
} phost_sample;

typedef struct phost_signal {
  uint32_t size;
  int32_t number;
  int32_t code; /* si_code */
  int32_t sender_pid;
  uint32_t sender_uid;
  int32_t status;      /* of the child, for SIGCHLD */
  uint64_t address;    /* of a fault */
  uint64_t user_ticks; /* that the child has run for, in hundredths of a second */
  uint64_t system_ticks;
} phost_signal;

typedef struct phost_status_change {
  uint32_t size;
  int32_t wait_status; /* as waitpid encodes it */
  uint32_t last;       /* 1 if the process ends with this thread */
  uint32_t reserved;
} phost_status_change;

/* Stands where the gap is. A syscall counts once, whichever of its halves were lost. */
typedef struct phost_lost {
  uint32_t size;
  uint32_t reserved;
  uint64_t count;
} phost_lost;

typedef struct phost_mapped {
  uint32_t size;
  uint32_t protection; /* PROT_* */
  uint64_t start;
  uint64_t length;
  uint64_t offset;
  uint64_t device; /* as makedev encodes it; with the inode, 0 if unknown */
  uint64_t inode;
  phost_build_id build_id;
  int32_t namespace_pid; /* for recorded generated code: the process's id as it saw itself, or 0 */
  uint32_t reserved;
  uint64_t fingerprint; /* as in phost_object */
} phost_mapped;

/* The event's thread is the child. */
typedef struct phost_fork {
  uint32_t size;
  int32_t parent_pid;
  int32_t parent_tid;
  uint32_t reserved;
} phost_fork;

enum { PHOST_SWITCH_OUT = 1, PHOST_SWITCH_PREEMPTED = 2 };

typedef struct phost_switch {
  uint32_t size;
  uint32_t flags;
} phost_switch;

/* A part of one thread's calls of one syscall that all ended with the same errno. Parts add up. */
typedef struct phost_syscall_totals {
  uint32_t size;
  uint32_t number;
  uint32_t error; /* an errno, or 0 */
  uint32_t reserved;
  uint64_t count;
  uint64_t total_ns;
  uint64_t min_ns;
  uint64_t max_ns;
} phost_syscall_totals;

/* How many calls took from `low_ns` to less than `high_ns`. */
typedef struct phost_latency_bucket {
  uint64_t low_ns;
  uint64_t high_ns;
  uint64_t count;
} phost_latency_bucket;

#endif
