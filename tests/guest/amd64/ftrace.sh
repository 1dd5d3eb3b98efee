# shellcheck shell=bash
# The kernel's function tracers, which change settings of the whole machine. On Linux 6.1 the
# function tracer has private instances and function_graph does not. Tracing every function takes
# seconds to switch on here, so most tests name a few with -T.

tracing=/sys/kernel/tracing
sleeping=(-T __x64_sys_clock_nanosleep -T common_nsleep -T hrtimer_nanosleep -T do_nanosleep
  -T hrtimer_start_range_ns)
# 50 writes, and no others.
writing=(dd if=/dev/zero of=/dev/null bs=1 count=50 status=none)

mount_tracefs() { [[ -d $tracing/events ]] || mount -t tracefs tracefs $tracing; }

# The buffer's first use rounds its size up to whole pages.
settings() (
  mount_tracefs
  eventually is_swept >/dev/null
  cd $tracing || exit
  grep '' current_tracer tracing_{on,thresh,cpumask} trace_clock max_graph_depth buffer_size_kb \
    set_{ftrace,graph}_* set_event options/* | sed -E 's/[0-9]+ \(expanded: 1408\)/1410/'
  ls instances
  find /run -name 'phost*'
)

# eventually COMMAND...
eventually() { until "$@"; do sleep 0.1; done; }
is_on() { grep -qs function "$1/current_tracer" && grep -q 1 "$1/tracing_on"; }
has_settings() { settings | diff "$1" -; }
is_swept() { ! compgen -G "$tracing/instances/phost-*"; }

# The calls of a graph, without processors, durations, switches and the names after braces.
shape() { sed -nE 's/^ *[0-9]+\) .{14}\|//p' | sed -E 's| /\*.*||' | tr -d '\n' | sed -E 's/ \{ *\}/;/g'; }
# Columns keep their widths, but lose their numbers.
layout() { sed -E 's/-[0-9]+ +\[/-PID [/; s/ [ 0-9]{5}\.[0-9]{6}/ TIME/; s/\[00[01]\]/[CPU]/; /=> (0x|ftrace_trampoline)/d'; }
count_of() { awk -v name="$1" '$5 == name { print $4 }'; }

refuses() {
  if phost ftrace profile "${sleeping[@]}" true 2>error; then false; fi
  grep "ftrace is in use: $1" error
}

test_profile_of_sleep() {
  settings >before
  # shellcheck disable=SC2094  # the first "profile" is no file
  phost ftrace profile -m 64M sleep 0.1 >profile 2>error
  [[ ! -s error && $(wc -l <profile) -gt 300 ]]
  grep clock_nanosleep profile
  # Emulation and load can only make it longer.
  awk '$5 == "__x64_sys_clock_nanosleep" && $4 == 1 && $1 >= 100000 && $1 == $2 && $1 == $3' profile | grep .
  sed 1d profile | sort -c -s -k1,1gr
  has_settings before
}

test_graph_matches_perf() {
  local options
  for options in '-G hrtimer_nanosleep' '-g do_nanosleep' '-G common_nsleep --graph-opts depth=2'; do
    # shellcheck disable=SC2206  # several words
    local command=(ftrace $options "${sleeping[@]}" sleep 0.01)
    perf "${command[@]}" | shape >perf.txt
    phost "${command[@]}" | shape >phost.txt
    same perf.txt phost.txt
  done
  phost ftrace "${sleeping[@]}" --graph-opts thresh=900000,verbose sh -c 'sleep 0; sleep 1' >long
  grep -E 'sleep-[0-9]+ +\|  [.a-zA-Z0-9]{5} \| \$ [0-9]+ us +\| +\} /\* do_nanosleep \*/' long
  grep -c do_nanosleep long | prints 1
}

test_calls_match_perf() {
  local options
  for options in -N=common_nsleep --func-opts=call-graph,irq-info; do
    local command=(ftrace "${sleeping[@]}" "${options%%=*}" "${options#*=}" sleep 0.01)
    perf "${command[@]}" | grep -v '^#' | layout >perf.txt
    phost "${command[@]}" | grep -v '^#' | layout >phost.txt
    same perf.txt phost.txt
  done
  perf ftrace -F 'vfs_*' >perf.txt
  phost ftrace -F 'vfs_*' >phost.txt
  same perf.txt phost.txt
}

test_latency_matches_perf() {
  perf ftrace latency -T vfs_write "${writing[@]}" >perf.txt
  phost ftrace latency -T vfs_write "${writing[@]}" >phost.txt
  for file in perf.txt phost.txt; do
    awk -F '|' '{ total += $2 } END { print total }' $file | prints 50
    grep '|' $file | cut -d '|' -f 1 | tr -d ' ' >$file.buckets
  done
  same perf.txt.buckets phost.txt.buckets
  phost ftrace latency -T do_nanosleep --bucket-range 100000 --max-latency 100000 --hide-empty \
    sleep 0.1 | grep '|' | tr -d ' #' | prints $'DURATION|COUNT|GRAPH|\n100000-...us|1||'
}

test_targets() {
  local profile=(phost ftrace profile -T vfs_write) script="${writing[*]}; ${writing[*]}; exit 3"
  "${profile[@]}" -o profile sh -c "$script" || echo $? >status
  prints 3 <status
  count_of vfs_write <profile | prints 100
  "${profile[@]}" --no-inherit sh -c "${script% 3}" | count_of vfs_write | wc -l | prints 0
  # The whole system, without phost's own writes.
  for chosen in 0 1; do
    phost ftrace -T vfs_write -C $chosen taskset -c 1 "${writing[@]}" | cat >cpu$chosen
  done
  grep -cE ' dd-[0-9]+ +\[001\]' cpu1 | prints 50
  if grep -E ' (dd|phost|cat)-' cpu0 || grep -E ' (phost|cat)-' cpu1; then false; fi
  mkfifo /tmp/go
  (set +x && read -r </tmp/go && exec "${writing[@]}") &
  "${profile[@]}" -p $! >attached &
  eventually is_on $tracing
  echo >/tmp/go
  wait
  count_of vfs_write <attached | prints 50
}

# The workload stops phost, so that the buffer overflows.
test_dropped_lines_are_counted() {
  # shellcheck disable=SC2016  # the inner shell expands them
  phost ftrace -T write_null -m 8K sh -c 'kill -STOP $PPID; "$@"; kill -CONT $PPID' sh \
    "${writing[@]/=50/=5000}" >lines 2>error
  local lost
  lost=$(awk '/LOST [0-9]/ { total += $3 } END { print total }' lines)
  grep "^phost: $lost events were lost" error
  # The notices of the processes' starts and names may be among them.
  local total=$((lost + $(grep -c write_null lines)))
  ((lost > 1000 && total >= 5000 && total <= 5010))
}

test_refuses_while_in_use() {
  mount_tracefs
  echo 1 >$tracing/tracing_on
  echo 1 >$tracing/events/sched/sched_process_exec/enable
  settings >before
  refuses 'events/enable is set'
  # A private instance disturbs nobody.
  phost ftrace -T write_null "${writing[@]}" | grep -c write_null | prints 50
  has_settings before
  echo 0 >$tracing/events/enable
  refuses 'its buffer holds a trace'
  grep sched_process_exec $tracing/trace
  echo >$tracing/trace

  settings >before
  phost ftrace profile -T vfs_write sleep 300 >first &
  eventually is_on $tracing
  refuses 'another phost'
  kill -TERM $!
  wait $! || [[ $? == 143 ]]
  grep Total first
  if phost ftrace profile -T vfs_write -T no_such_function true 2>error; then false; fi
  grep "no traceable kernel function matches 'no_such_function'" error
  has_settings before
}

test_restores_after_kill() {
  mount_tracefs
  echo boot >$tracing/trace_clock
  echo 3 >$tracing/max_graph_depth
  settings >before
  local tracer children
  for tracer in function_graph function; do
    # First phost alone, and then also the process that would clean up after it.
    for victims in one all; do
      phost ftrace -t $tracer -T vfs_write -C 1 >/dev/null &
      [[ $tracer == function ]] && folder=$tracing/instances/phost-$! || folder=$tracing
      eventually is_on "$folder"
      children=$(pgrep -P $!)
      if [[ $victims == all ]]; then
        kill -KILL "$children" $!
        wait $! || true
        is_on "$folder"
        phost ftrace -T vfs_write true >/dev/null
        has_settings before
      else
        kill -KILL $!
        eventually has_settings before
      fi
    done
  done
  echo local >$tracing/trace_clock
  echo 0 >$tracing/max_graph_depth
}

test_restores_after_kill_at_any_moment() {
  settings >before
  RANDOM=1
  local tracer
  for tracer in function{,_graph}{,,}; do
    phost ftrace -t "$tracer" -T vfs_write sleep 0.3 >/dev/null &
    sleep "0.$((RANDOM % 8))$((RANDOM % 10))"
    kill -KILL $! || true
    wait $! || true
    eventually has_settings before
  done
}

test_self_test() {
  phost test 'function graph' x86-64 | grep -c ': Ok$' | prints 2
  # A copy of the plugin that traces another call must notice.
  sed 's/sys_getppid/sys_getpgid/' "$(dirname "$(command -v phost)")/../lib/phost/plugins/source-ftrace.so" \
    >/tmp/source-ftrace.so
  phost --plugin /tmp/source-ftrace.so test 'function graph' >broken || true
  grep 'FAILED! (saw 0 of 3 calls' broken
}
