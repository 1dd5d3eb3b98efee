# shellcheck shell=bash
# Recordings by perf and by phost: read in the guest, and carried out of it and into it.

before() {
  compile shapes
  compile calls -Wno-unused-result
  [[ ${sysroot:?} != / ]] || return 0
  # This machine's own recordings, what it makes of them, and the files that they need.
  cc -O2 -g -pthread -o outer-shapes "${project:?}/tests/guest/programs/shapes.c"
  local library
  for library in $(ldd outer-shapes | grep -o '/[^ ]*'); do
    copy_to_symfs outer-root "$library" \
      "$(readelf -n "$library" | sed -nE 's|.*Build ID: (..)(.*)|/usr/lib/debug/.build-id/\1/\2.debug|p')"
  done
  copy_to_symfs outer-root outer-shapes
  if perf record -q -N -e page-faults:u -c 1 --call-graph dwarf,16384 -o outer-perf.data ./outer-shapes &&
    phost trace record -g -o outer-phost.data ./outer-shapes; then
    rm -rf "$HOME/.debug"
    read_with outer-root outer-perf.data outer-phost.data >outer.txt
  fi
}

# read_with SYMFS PERF-RECORDING PHOST-RECORDING: what each command that reads makes of them.
read_with() {
  phost script --symfs "$1" -i "$2"
  phost report --symfs "$1" -i "$2" --stdio
  phost trace --symfs "$1" -i "$3" -o /dev/stdout
}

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
  offsets_by_perf perf.data >perf.txt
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
  # Of the eight shapes, perf can stop short in the two with a signal frame.
  ((whole >= 6))
}

test_recordings_are_made_to_carry_out() {
  perf record -q -N --no-bpf-event -e page-faults:u -c 1 --call-graph dwarf,16384 -o inner-perf.data ./calls
  phost trace record -g -o inner-phost.data ./calls
  rm -rf "$HOME/.debug"
  read_with / inner-perf.data inner-phost.data >inner.txt
  grep -q 'bind(.*4660' inner.txt
  grep -q ' _dl_relocate_object+' inner.txt
}

after_the_guests_recordings_read_the_same_here() {
  [[ $sysroot != / ]] || return 0
  copy_to_symfs "$HOME/root" calls
  ln -s "$sysroot"/{lib,usr} "$HOME/root"
  read_with "$HOME/root" inner-perf.data inner-phost.data | same inner.txt -
}

test_recordings_from_outside_read_the_same_here() {
  [[ $sysroot != / ]] || return 0
  [[ -f outer.txt ]] || skip "recording needs root"
  read_with outer-root outer-perf.data outer-phost.data | same outer.txt -
  grep -q ' with_alloca ' outer.txt
}
