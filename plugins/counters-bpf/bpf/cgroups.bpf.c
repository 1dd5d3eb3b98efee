/* Gives what each processor has counted since its last switch to the cgroups of the leaving task.
 */
#include <linux/bpf.h>
/* Needs the types above. */
#include <bpf/bpf_helpers.h>

#include "shared.h"

const volatile __u32 events_per_cpu;

/* The loader sizes the maps. These two hold a row of events for each processor. */
struct {
  __uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
  __uint(key_size, sizeof(__u32));
  __uint(value_size, sizeof(int));
} events SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __type(key, __u32);
  __type(value, struct bpf_perf_event_value);
} previous SEC(".maps");

/* Has an entry from the start for each cgroup that is wanted. */
struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_HASH);
  __type(key, struct total_key);
  __type(value, struct bpf_perf_event_value);
} totals SEC(".maps");

/* Global, so that the verifier walks it once however many events there are. */
__noinline int account(__u32 event) {
  const __u32 slot = bpf_get_smp_processor_id() * events_per_cpu + event;
  struct bpf_perf_event_value now;
  struct bpf_perf_event_value* last = bpf_map_lookup_elem(&previous, &slot);
  if (!last || bpf_perf_event_read_value(&events, slot, &now, sizeof now) != 0) {
    return 0;
  }
  for (int level = 0; level <= MAX_CGROUP_DEPTH; ++level) {
    const struct total_key key = {bpf_get_current_ancestor_cgroup_id(level), event};
    if (key.cgroup == 0) {
      break;
    }
    struct bpf_perf_event_value* total = bpf_map_lookup_elem(&totals, &key);
    if (total) {
      total->counter += now.counter - last->counter;
      total->enabled += now.enabled - last->enabled;
      total->running += now.running - last->running;
    }
  }
  *last = now;
  return 0;
}

/* Every switch, and not only those between cgroups: a task that moves itself to another cgroup
 * would take along all that its old one had run since. */
SEC("raw_tp/sched_switch")
int on_switch(void* context __attribute__((unused))) {
  for (__u32 event = 0; event < events_per_cpu; ++event) {
    account(event);
  }
  return 0;
}

/* The kernel offers bpf_perf_event_read_value only to programs that say so. */
char program_license[] SEC("license") = "Dual MIT/GPL";
