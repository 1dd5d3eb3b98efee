# shellcheck shell=bash
# Frame records with signed return addresses.

before() { compile shapes -fno-omit-frame-pointer -mbranch-protection=standard; }

test_the_guest_signs_return_addresses() { grep -qw paca /proc/cpuinfo; }

# At a function's entry its caller is only in the link register, which the kernel's walk leaves out.
test_frame_pointers_give_what_dwarf_gives() {
  local mode
  for mode in dwarf fp; do
    # On one processor: docs/events.md tells what a move between two can do to a hit.
    phost --plugin source-perf record -e probe_./shapes:mark --call-graph $mode -o $mode.data \
      taskset -c 0 ./shapes
    phost script -i $mode.data --format json |
      jq -r '[.stack[].symbol] | select(index("handle") | not) | join(" ")' >$mode.txt
  done
  grep -x 'mark with_alloca main __libc_start_call_main __libc_start_main _start' dwarf.txt
  same dwarf.txt fp.txt
}
