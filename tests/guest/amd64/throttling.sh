# shellcheck shell=bash
# Sampling faster than the kernel allows, which takes a change to a setting of the whole machine.

test_throttling_is_reported() {
  local limit=/proc/sys/kernel/perf_event_max_sample_rate mode
  # shellcheck disable=SC2064  # the value as it is now
  trap "echo $(<$limit) >$limit" EXIT
  echo 250 >$limit
  for mode in dwarf fp; do
    phost record -e cpu-clock -c 500000 --call-graph $mode -o record.data \
      bash -c 'for ((i = 0; i < 10000; i++)); do :; done' 2>notes
    grep 'the kernel paused sampling [0-9]* times' notes
  done
}
