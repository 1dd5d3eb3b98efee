# shellcheck shell=bash
# Recordings by perf and by phost, carried out of the guest and into it.

before() {
  compile calls -Wno-unused-result
  # This machine's own recordings, what it makes of them, and the files that they need.
  # A big-endian build cannot decode x86's instructions, so it would unwind a fault in the midst of a
  # switch of context differently. Fixed addresses keep the faults in the same places.
  cc -O2 -g -pthread -DWITHOUT_CONTEXTS -o outer-shapes "${project:?}/tests/guest/programs/shapes.c"
  local library
  for library in $(ldd outer-shapes | grep -o '/[^ ]*'); do
    copy_to_symfs outer-root "$library" \
      "$(readelf -n "$library" | sed -nE 's|.*Build ID: (..)(.*)|/usr/lib/debug/.build-id/\1/\2.debug|p')"
  done
  copy_to_symfs outer-root outer-shapes
  if setarch -R perf record -q -N -e page-faults:u -c 1 --call-graph dwarf,16384 -o outer-perf.data \
    ./outer-shapes &&
    phost trace record -g -o outer-phost.data ./outer-shapes; then
    rm -rf "$HOME/.debug"
    read_with outer-root outer-perf.data outer-phost.data >outer.txt
  fi
}

# read_with SYMFS PERF-RECORDING PHOST-RECORDING: what each command that reads makes of them.
read_with() {
  phost script --symfs "$1" -i "$2"
  phost report --symfs "$1" -i "$2" --stdio
  phost trace --symfs "$1" -i "$3" -o /dev/stdout | cat
}

test_recordings_are_made_to_carry_out() {
  perf record -q -N --no-bpf-event -e page-faults:u -c 1 --call-graph dwarf,16384 -o inner-perf.data ./calls
  phost trace record -g -o inner-phost.data ./calls
  rm -rf "$HOME/.debug"
  read_with / inner-perf.data inner-phost.data >inner.txt
  grep -q 'port: 4660, addr: "127.0.0.1"' inner.txt
  grep -q ' _dl_relocate_object+' inner.txt
}

after_the_guests_recordings_read_the_same_here() {
  copy_to_symfs "$HOME/root" calls
  ln -s "${sysroot:?}"/{lib,usr} "$HOME/root"
  read_with "$HOME/root" inner-perf.data inner-phost.data | same inner.txt -
}

test_recordings_from_outside_read_the_same_here() {
  [[ -f outer.txt ]] || skip "recording needs root"
  read_with outer-root outer-perf.data outer-phost.data | same outer.txt -
  grep -q ' with_alloca ' outer.txt
}
