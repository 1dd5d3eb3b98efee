# shellcheck shell=bash
# Whole stacks, from each source and unwinder.

before() {
  local signing=()
  [[ ${arch:?} != arm64 ]] || signing=(-mbranch-protection=standard)
  compile calls -Wno-unused-result
  compile shapes
  mkdir -p unsigned
  mv shapes unsigned
  compile shapes -fno-omit-frame-pointer "${signing[@]}"
}

# For each shape: the program's own frames, with repeats counted, and why the stack ends.
own_frames() {
  jq -r 'select(.type == "syscall" and .args.filename != "/etc/ld.so.preload") |
    [.stack[] | select(.object // "" | endswith("/shapes")) | .symbol] as $own |
    "\(.args.filename): \($own | join(" ")) (\(.stack_end))"' "$1" |
    sed -E 's/( recurse){41} / 41*recurse /'
}

expected='inlined: mark folded with_inlined main _start (complete)
alloca: mark with_alloca main _start (complete)
deep: mark 41*recurse main _start (complete)
callback: mark compare main _start (complete)
signal: mark handle interrupt main _start (complete)
siginfo: mark handle interrupt main _start (complete)
thread: mark in_thread (complete)
context: mark in_context (complete)'

test_bpf_stacks_are_whole() {
  json_trace bpf bpf.json -g -e faccessat ./shapes
  own_frames bpf.json | prints "$expected"
}

test_ptrace_stacks_are_whole() {
  json_trace ptrace ptrace.json -g -e faccessat ./shapes
  own_frames ptrace.json | prints "$expected"
}

# libunwind 1.6 knows nothing of signed return addresses.
test_libunwind_finds_the_same_stacks() {
  json_trace ptrace libunwind.json -g --unwind-style libunwind -e faccessat unsigned/shapes
  own_frames libunwind.json | prints "$expected"
}

test_every_call_from_the_first_on_has_a_whole_stack() {
  json_trace bpf all.json -g ./calls
  jq -rs 'map(select(.type == "syscall" and .name != "execve")) |
    length > 30, (map(.stack_end) | unique[])' all.json | prints $'true\ncomplete'
}

test_a_probe_in_libc_has_its_inlined_callers() {
  phost trace --no-syscalls -e probe_libc:inet_pton/call-graph=dwarf/ -o ping.txt ping -6 -c 1 ::1
  # ping is stripped, and exports main on s390x only.
  sed -E '1d; /text_to_binary_address/d; s/^ +//; s/^(\[0x[0-9a-f]+\]|main) /? /; s|\(/.*/|(|' ping.txt |
    prints 'inet_pton (libc.so.6)
gaih_inet (inlined)
getaddrinfo (libc.so.6)
? (ping)
__libc_start_call_main (libc.so.6)
__libc_start_main (libc.so.6)
? (ping)'
}

test_a_probe_fetches_variables() {
  phost trace --format json -o values.json -e 'probe_shapes:recurse depth,probe_shapes:mark shape:string' ./shapes
  jq -rs 'map(.args.depth // empty) == [range(40; -1; -1)], last.args.shape_string' values.json |
    prints $'true\ncontext'
}

test_a_limit_on_frames_turns_stacks_on() {
  json_trace bpf three.json -e 'probe_shapes:mark/max-stack=3/' --max-events 1 ./shapes
  jq -r '[.stack[] | select(.inlined | not).symbol] | join(" ")' three.json |
    prints 'mark with_inlined main'
}

test_a_profile_has_whole_stacks() {
  # shellcheck disable=SC2016
  phost record -g -e task-clock:u -F 500 -o profile.data bash -c 'for ((i = 0; i < 9000; i++)); do :; done'
  phost script -i profile.data --format json >profile.json
  # A sample can fall just after the stack pointer has moved to a page that is not there yet.
  jq -es 'length > 10 and (map(select(.stack_end != "complete")) | length) <= 1 + length / 100' profile.json
}
