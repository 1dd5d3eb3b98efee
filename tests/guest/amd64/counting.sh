# shellcheck shell=bash
# Counting the whole system and cgroups, which must not be tried on a machine that others use.

before() { cc -O1 -pthread -o counted "${project:?}/tests/cli/stat/programs/counted.c"; }

# `counted N` makes 3 N of these calls, and a shell that starts makes a few of its own.
calls=syscalls:sys_enter_getppid
# 3000 calls on processor 0 in one/deep, 600 on processor 1 in two, and 30 in neither.
# shellcheck disable=SC2016  # the workload's shell expands them
work=(sh -c 'in_cgroup() { echo 0 >/sys/fs/cgroup/$1/cgroup.procs; shift; exec taskset -c "$@"; }
  (in_cgroup one/deep 0 ./counted 1000); (in_cgroup two 1 ./counted 200); taskset -c 1 ./counted 10')

# counts TOOL FIELDS OPTION...: some fields of each row, all on one line, with the shell's own
# calls rounded away.
counts() {
  mkdir -p /sys/fs/cgroup/{one/deep,two,idle}
  "$1" stat -x, -o counts.csv "${@:3}" "${work[@]}"
  grep , counts.csv | cut -d, -f"$2" | sed -E 's/\b([0-9]+)[0-9]\b/\10/' | paste -sd' '
}

# both TEXT FIELDS OPTION...
both() {
  counts phost "${@:2}" | prints "$1"
  counts perf "${@:2}" | prints "$1"
}

test_the_whole_system_is_counted_as_perf_counts_it() {
  both 3630 1 -a -e $calls
  both 630 1 -C 1 -e $calls
  both 'CPU0,3000 CPU1,630' 1,2 -a -A -e $calls
  both 'S0-D0-C0,1,3000 S0-D0-C1,1,630' 1-3 -a --per-core -e $calls
  both 'S0-D0,2,3630' 1-3 -a --per-die -e $calls
  both 'S0,2,3630' 1-3 -a --per-socket -e $calls
  both 'N0,2,3630' 1-3 -a --per-node -e $calls
}

test_cgroups_are_counted_as_perf_counts_them() {
  both '3000,one 600,two' 1,4 -a -e $calls,$calls -G one,two
  both '3000,one 600,two <not counted>,idle' 1,4 -a -e $calls --for-each-cgroup one,two,idle
  both '3000,one/deep' 1,4 -a -e $calls --for-each-cgroup 'd.*p$'
}

test_bpf_counters_give_the_same_counts() {
  local shared=(--bpf-counters -e "{$calls,syscalls:sys_enter_exit}")
  counts phost 1,4 "${shared[@]}" --for-each-cgroup one,one/deep,two,idle |
    prints '3000,one 1,one 3000,one/deep 1,one/deep 600,two 1,two <not counted>,idle <not counted>,idle'
  counts phost 1,2 --bpf-counters -e $calls -A -G two | sed 's/<not counted>/0/' |
    prints 'CPU0,0 CPU1,600'
  counts phost 1,4 --bpf-counters -e $calls,$calls,$calls -G two,,/ | prints '600,two 3630, 3630,/'
}

test_metrics_and_times_are_for_each_processor() {
  phost stat -a -A -j -o cpus.json -e user_time,system_time -M CPUs_utilized sleep 1
  jq -rs 'map(select(.event != "duration_time") | .event + .cpu) | join(" ")' cpus.json |
    prints 'user_time0 user_time1 system_time0 system_time1 cpu-clock0 cpu-clock1'
  jq -s 'map(."metric-value" // empty | tonumber | round) | add' cpus.json | prints 2
}

test_a_probe_is_counted_in_the_whole_system() {
  counts phost 1 -a -e probe_libc:getppid | prints 3630
}
