/* Copies a thread's live stack into the ring, as pieces ahead of the event that they belong to. */
#ifndef PHOST_BPF_STACKS_H
#define PHOST_BPF_STACKS_H

#include "ring.h"
#include "thread-capture/goroutines.h"

#define BLOCK_SIZE 65536 /* the largest piece */
#define SMALLEST_PAGE 4096
/* Leaf functions and epilogues keep saved registers below the stack pointer. */
#define RED_ZONE 128
#define MAX_RETURN_PROBES 64 /* MAX_URETPROBE_DEPTH */

struct copy {
  struct piece piece; /* its address is the next to copy */
  uint64_t top;
  uint32_t top_is_known;
  uint32_t unread_bytes; /* since the last that could be read */
  uint32_t ring_is_full;
  uint32_t reserved;
};

/* Reserving needs a constant size. What goes unused is never touched, so it costs no time. */
static __always_inline int send_memory_as(struct copy* copy, uint64_t length, uint64_t capacity) {
  struct piece* piece = bpf_ringbuf_reserve(&ring, sizeof *piece + capacity, 0);
  if (!piece) {
    copy->ring_is_full = 1;
    return 0;
  }
  *piece = copy->piece;
  piece->length = length;
  PIN(length);
  if (length > capacity || bpf_probe_read_user(piece + 1, length, (const void*)piece->address)) {
    bpf_ringbuf_discard(piece, BPF_RB_NO_WAKEUP);
    return 0;
  }
  bpf_ringbuf_submit(piece, BPF_RB_NO_WAKEUP);
  return 1;
}

/* Sends all of the next `length` bytes, or none. */
__noinline int send_memory(struct copy* copy, uint64_t length) {
  if (!copy) {
    return 0;
  }
#pragma unroll
  for (uint64_t capacity = 1024; capacity <= BLOCK_SIZE; capacity *= 2) {
    if (length <= capacity) {
      return send_memory_as(copy, length, capacity);
    }
  }
  return 0;
}

/* Up to the next multiple of `unit`, or to the top. */
static __always_inline uint64_t length_within(const struct copy* copy, uint64_t unit) {
  return MIN(copy->top - copy->piece.address, unit - (copy->piece.address & (SMALLEST_PAGE - 1)));
}

__noinline int send_page(struct copy* copy) {
  if (!copy) {
    return 0;
  }
  const uint64_t length = length_within(copy, SMALLEST_PAGE);
  char byte;
  const bool sent =
      !bpf_probe_read_user(&byte, 1, (const void*)copy->piece.address) && send_memory(copy, length);
  copy->unread_bytes = sent ? 0 : copy->unread_bytes + length;
  copy->piece.address += length;
  return copy->piece.address < copy->top;
}
DEFINE_REPEAT(send_pages, send_page, BLOCK_SIZE / SMALLEST_PAGE, struct copy*)

/* A page that was never touched cannot be read, and must not take its neighbours with it. */
__noinline int send_block(struct copy* copy) {
  if (!copy) {
    return 0;
  }
  const uint64_t length = length_within(copy, BLOCK_SIZE);
  if (!make_room(length, copy->piece.lane == LANE_THREAD)) {
    copy->ring_is_full = 1;
  } else if (!copy->unread_bytes && send_memory(copy, length)) {
    copy->piece.address += length;
  } else {
    send_pages(copy);
  }
  return copy->piece.address < copy->top && !copy->ring_is_full &&
         (copy->top_is_known || copy->unread_bytes < BLOCK_SIZE);
}
DEFINE_REPEAT(send_range, send_block, MAX_STACK_BYTES / BLOCK_SIZE + 1, struct copy*)

/* The top of the alternate signal stack if `sp` is on it, or 0. */
static __always_inline uint64_t alternate_stack_top(uint64_t sp) {
  const void* task = bpf_get_current_task_btf();
  const uint64_t base = LOAD(uint64_t, task, task_struct, sas_ss_sp);
  const uint64_t size = LOAD(uint64_t, task, task_struct, sas_ss_size);
  return sp - base < size ? base + size : 0;
}

/* The top of the thread's own stack if `sp` is on it, or 0. The kernel knows the main thread's.
 * C libraries keep a thread's descriptor at the top of its stack, and clear_child_tid points there.
 */
static __always_inline uint64_t own_stack_top(uint64_t sp) {
  const uint64_t deepest_main_stack = 64ULL << 20;
  const uint64_t deepest_thread_stack = 8ULL << 20;
  const void* task = bpf_get_current_task_btf();
  const uint64_t start =
      LOAD(uint64_t, LOAD(const void*, task, task_struct, mm), mm_struct, start_stack);
  if (start + RED_ZONE - sp < deepest_main_stack) {
    return start + RED_ZONE;
  }
  const uint64_t descriptor = LOAD(uint64_t, task, task_struct, clear_child_tid);
  return descriptor - sp < deepest_thread_stack ? descriptor : 0;
}

static __always_inline uint64_t register_in(uint64_t pt_regs, uint32_t offset) {
  uint64_t value;
  bpf_probe_read_kernel(&value, sizeof value, (const char*)pt_regs + offset);
  return value;
}

static __always_inline uint64_t stack_pointer_in(uint64_t pt_regs) {
  return register_in(pt_regs, config.pt_regs[0].stack_pointer);
}

static __always_inline void send_stack_from(struct copy* copy, uint8_t kind, uint64_t sp,
                                            uint64_t top) {
  copy->piece.kind = kind;
  copy->piece.address = sp - RED_ZONE;
  copy->top = sp + (top ? MIN(top - sp, config.stack_limit) : config.foreign_stack_limit);
  copy->top_is_known = top != 0;
  copy->unread_bytes = 0;
  send_range(copy);
}

static __always_inline void read_user(const void* /*context*/, uint64_t address, void* to,
                                      uint32_t size) {
  bpf_probe_read_user(to, size, (const void*)address);
}

__noinline int runs_go(struct go_thread* go) {
  return go && find_go_stacks(go, read_user, nullptr);
}

static __always_inline uint64_t goroutine_slot(void) {
  if (!config.pt_regs[0].goroutine_slot || !OFFSET(thread_struct, fsbase)) {
    return 0;
  }
  const char* thread = (const char*)bpf_get_current_task_btf() + OFFSET(task_struct, thread);
  const uint64_t pointer = LOAD(uint64_t, thread, thread_struct, fsbase);
  return pointer ? pointer + config.pt_regs[0].goroutine_slot : 0;
}

/* Returns false if the thread is not running Go. `known_top` is that of its stack, or 0. */
static __always_inline bool send_go_stacks(struct copy* copy, uint64_t pt_regs, uint64_t sp,
                                           uint64_t known_top) {
  if (!config.pt_regs[0].goroutine) {
    return false;
  }
  struct go_thread go = {.sp = sp,
                         .frame_pointer = register_in(pt_regs, config.pt_regs[0].frame_pointer),
                         .in_register = register_in(pt_regs, config.pt_regs[0].goroutine),
                         .slot = goroutine_slot(),
                         .crosses = config.pt_regs[0].frame_pointer};
  if (!runs_go(&go)) {
    return false;
  }
  send_stack_from(copy, PIECE_STACK, sp, known_top ? known_top : go.top);
  if (go.other_start) {
    const uint64_t other_top = config.has_btf ? own_stack_top(go.other_start) : 0;
    send_stack_from(copy, PIECE_INTERRUPTED_STACK, go.other_start,
                    other_top ? other_top : go.other_top);
  }
  return true;
}

struct returns {
  struct piece piece;
  uint64_t addresses[MAX_RETURN_PROBES];
  uint64_t instance;
};

/* piece.address is the stack pointer. A probe below it has just fired, or was left by longjmp. */
__noinline int note_return(struct returns* returns) {
  if (!returns) {
    return 0;
  }
  const uint64_t instance = returns->instance;
  if (READ(uint64_t, instance, return_instance, stack) >= returns->piece.address &&
      !READ(uint8_t, instance, return_instance, chained)) {
    returns->addresses[returns->piece.length / 8 % MAX_RETURN_PROBES] =
        READ(uint64_t, instance, return_instance, orig_ret_vaddr);
    returns->piece.length += 8;
  }
  returns->instance = READ(uint64_t, instance, return_instance, next);
  return returns->instance != 0;
}
DEFINE_REPEAT(note_returns, note_return, MAX_RETURN_PROBES, struct returns*)

/* The addresses that pending return probes took off the stack. */
static __always_inline void send_returns(struct copy* copy, uint64_t sp) {
  const void* probes = LOAD(const void*, bpf_get_current_task_btf(), task_struct, utask);
  const uint64_t first = probes ? READ(uint64_t, probes, uprobe_task, return_instances) : 0;
  if (!first) {
    return;
  }
  struct returns* returns = bpf_ringbuf_reserve(&ring, sizeof *returns, 0);
  if (!returns) {
    copy->ring_is_full = 1;
    return;
  }
  returns->piece = (struct piece){PIECE_RETURNS, copy->piece.lane, 0, copy->piece.owner, sp, 0};
  returns->instance = first;
  note_returns(returns);
  bpf_ringbuf_submit(returns, BPF_RB_NO_WAKEUP);
}

/* The highest address of a process whose words have 32 bits. */
#define COMPAT_TASK_SIZE (1ULL << 32)

/* The ABI of the process's code, whichever ABI its syscall has. */
static __always_inline uint32_t process_abi(void) {
  if (!config.has_btf || !config.word_size[1]) {
    return 0;
  }
  const void* memory = LOAD(const void*, bpf_get_current_task_btf(), task_struct, mm);
  return LOAD(uint64_t, memory, mm_struct, task_size) - 1 < COMPAT_TASK_SIZE;
}

static __always_inline int32_t current_owner(const struct thread* thread, uint32_t lane) {
  return owner_of(lane, thread->tid, (int32_t)bpf_get_smp_processor_id());
}

/* Begins an event's pieces. With null `pt_regs` the event has no user state. */
__noinline int send_registers(int32_t owner, uint32_t lane, uint64_t pt_regs) {
  struct piece* piece = bpf_ringbuf_reserve(&ring, sizeof *piece + MAX_PT_REGS, 0);
  if (!piece) {
    return 0;
  }
  *piece = (struct piece){PIECE_REGISTERS, lane, process_abi(), owner, 0, 0};
  if (!bpf_probe_read_kernel(piece + 1, config.pt_regs[0].byte_size, (const void*)pt_regs)) {
    piece->length = config.pt_regs[0].byte_size;
  }
  bpf_ringbuf_submit(piece, BPF_RB_NO_WAKEUP);
  return 1;
}

/* Returns 0 if the ring had no room, and the event must then count as lost. */
__noinline int send_stack(struct thread* thread, uint32_t lane, uint64_t pt_regs) {
  if (!thread || !send_registers(current_owner(thread, lane), lane, pt_regs)) {
    return 0;
  }
  const uint64_t sp = stack_pointer_in(pt_regs);
  struct copy copy = {.piece = {.lane = lane, .owner = current_owner(thread, lane)}};
  const uint64_t alternate_top = config.has_btf ? alternate_stack_top(sp) : 0;
  const uint64_t own_top = config.has_btf && !alternate_top ? own_stack_top(sp) : 0;
  if (alternate_top || !send_go_stacks(&copy, pt_regs, sp, own_top)) {
    send_stack_from(&copy, PIECE_STACK, sp, alternate_top | own_top);
    const uint64_t interrupted_sp = thread->interrupted_sp;
    if (config.has_btf && !own_top && interrupted_sp) {
      send_stack_from(&copy, PIECE_INTERRUPTED_STACK, interrupted_sp,
                      own_stack_top(interrupted_sp));
    }
  }
  if (OFFSET(task_struct, utask)) {
    send_returns(&copy, sp);
  }
  return !copy.ring_is_full;
}

/* A handler on an alternate stack has its callers on the stack that the signal interrupted. */
static __always_inline void note_interrupted_stack(struct thread* thread) {
  const uint64_t sp = stack_pointer_in(bpf_task_pt_regs(bpf_get_current_task_btf()));
  if (!alternate_stack_top(sp)) {
    thread->interrupted_sp = sp;
  }
}

#endif
