# shellcheck shell=bash
# Kernel probes, without a debug kernel.

test_a_kernel_probe_prints_a_path_and_leaves_nothing() {
  # shellcheck disable=SC2016  # $retval is the probe's
  phost trace --format json -o out \
    -e 'vfs_getname=getname%return pathname=$retval->name:string' \
    -e 'probe:do_filp_open dfd pathname->name:string' -e probe:vfs_statx cat /etc/passwd >/dev/null
  jq -c 'select(any(.args[]; . == "/etc/passwd")) | [.name, .args]' out | prints \
    '["probe:vfs_getname",{"pathname":"/etc/passwd"}]
["probe:do_filp_open",{"dfd":-100,"name":"/etc/passwd"}]'
  grep -q '"probe:vfs_statx"' out
  mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing
  [[ -z $(</sys/kernel/tracing/kprobe_events) ]]
}

test_kernel_probes_are_shared_with_perf() {
  perf probe -q 'shared:theirs=do_filp_open'
  phost probe -q -a 'shared:ours=do_filp_open' -a 'shared:module=v9fs_file_open inode->i_ino'
  grep -q 'shared/module 9p:v9fs_file_open i_ino=+[0-9]*(.arg1):x64' /sys/kernel/tracing/kprobe_events
  phost probe -l 'shared:*s' >ours
  perf probe -l 'shared:*s' >theirs
  same theirs ours
  phost stat -x, -o counts -e shared:theirs,shared:ours true
  [[ $(grep , counts | cut -d, -f1 | uniq) -gt 0 ]]
  phost probe -q -d 'shared:*'
  [[ -z $(</sys/kernel/tracing/kprobe_events) ]]
}
