# shellcheck shell=bash
# Decoding, against the guest's own strace.

before() {
  compile calls -Wno-unused-result
  compile cold_exec
}

# The calls between the two of chdir, without the padding before their results.
marked_calls() { sed -nE '/chdir/,/chdir/ { s/^[0-9]+ +//; s/\) +=/) =/; p }' "$1"; }

agrees_with_strace() {
  strace -o strace.txt ./calls
  phost --plugin "source-$1" trace --format strace -o "$1.txt" ./calls
  marked_calls strace.txt >expected
  (($(wc -l <expected) > 20))
  marked_calls "$1.txt" | same expected -
}
test_bpf_agrees_with_strace() { agrees_with_strace bpf; }
test_ptrace_agrees_with_strace() { agrees_with_strace ptrace; }

test_statx_shows_its_path_and_result() {
  printf 12345 >five
  json_trace bpf statx.json -e statx stat five
  jq -r 'select(.args.filename == "five") | "\(.args.buffer.stx_size) \(.ret)"' statx.json |
    prints '5 0'
}

# Linux 6.1 has no sched_prepare_exec, so a kprobe takes the second look.
test_an_exec_shows_a_path_that_was_not_resident() {
  printf /bin/true >/tmp/path
  json_trace bpf exec.json -e execve ./cold_exec /tmp/path
  jq -r .args.filename exec.json | prints $'./cold_exec\n/bin/true'
}

test_calls_are_counted_in_the_kernel() {
  json_trace bpf summary.json -s -e write dd if=/dev/zero of=/dev/null bs=1 count=500 status=none
  jq -r '"\(.name) \(.calls)"' summary.json | prints 'write 500'
}

# s390x's C library makes it through socketcall.
test_a_socket_call_is_chosen_by_its_own_name() {
  phost trace --format strace -e bind -o bind.txt ./calls
  sed -nE 's/^[0-9 ]*(\w+)\(.*/\1/p' bind.txt | prints bind
  json_trace bpf binds.json -s -e bind ./calls
  jq .calls binds.json | prints 1
}
