# shellcheck shell=bash
# Unwinding, against the guest's own perf.

before() { compile shapes; }

# For each sample in a recording, a line with its frames' offsets in their files.
offsets_by_perf() { perf script -i "$1" --no-inline -F ip | awk -v RS= '{ $1 = $1; print }'; }
offsets_by_phost() {
  phost script -i "$1" --format json | jq -r '[.stack[] | select(.inlined | not).offset] | join(" ")'
}

test_frames_are_those_that_perf_finds() {
  mount -t tracefs tracefs /sys/kernel/tracing
  perf probe -q -x ./shapes mark
  perf record -q -N --no-bpf-event -e probe_shapes:mark --call-graph dwarf,16384 -o perf.data ./shapes
  perf probe -q -d probe_shapes:mark
  umount /sys/kernel/tracing
  # Past a signal frame or the start of a context, perf can stop short or invent frames.
  offsets_by_perf perf.data | sed -E '5,6s/^(\S+ \S+ \S+).*/\1/; 8s/^(\S+ \S+ \S+).*/\1/' >perf.txt
  offsets_by_phost perf.data >phost.txt
  local theirs ours i whole=0
  set +x
  while read -ra theirs <&3 && read -ra ours <&4; do
    echo "perf: ${theirs[*]}; phost: ${ours[*]}"
    for i in "${!theirs[@]}"; do
      # perf prints the byte before a return address.
      ((ours[i] - 0x${theirs[i]} == 0 || ours[i] - 0x${theirs[i]} == 1))
    done
    ((${#theirs[@]} != ${#ours[@]} || ++whole))
  done 3<perf.txt 4<phost.txt
  ((whole == 6))
}
