# shellcheck shell=bash
# Recordings by perf and by phost: read in the guest, and carried out of it and into it.

before() {
  compile shapes
  compile calls -Wno-unused-result
  [[ ${sysroot:?} != / ]] || return 0
  # This machine's own recordings, what it makes of them, and the files that they need.
  cc -O2 -g -pthread -o outer-shapes "${project:?}/tests/guest/programs/shapes.c"
  # shellcheck disable=SC2046  # one word for each library
  copy_to_symfs outer-root outer-shapes $(ldd outer-shapes | grep -o '/[^ ]*')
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

test_frames_are_those_that_perf_finds() {
  mount -t tracefs tracefs /sys/kernel/tracing
  perf probe -q -x ./shapes mark
  perf record -q -e probe_shapes:mark --call-graph dwarf,16384 -o perf.data ./shapes
  perf probe -q -d probe_shapes:mark
  umount /sys/kernel/tracing
  perf script -i perf.data --no-inline -F ip,dso >perf.txt
  phost script -i perf.data --format json >phost.json
}
