# shellcheck shell=bash
# Tracing and recording the whole system, which must not be tried on a machine that others use.

before() { compile actor; }

actors='in-cgroup of-nobody on-cpu-1 plain'

# Starts processes that phost has no part in. They end with the test's shell. `poke` has each of
# them act once, and waits until it has.
start_actors() {
  local place name
  place=$(mktemp -d)
  mkdir -p /sys/fs/cgroup/outer/inner
  declare -gA pids
  for name in $actors; do
    mkfifo "$place/$name".{in,out}
    local start=(taskset -c 0)
    [[ $name != on-cpu-1 ]] || start=(taskset -c 1)
    [[ $name != of-nobody ]] || start+=(setpriv --reuid 65534)
    "${start[@]}" ./actor "$name" <>"$place/$name.in" 1<>"$place/$name.out" &
    pids[$name]=$!
  done
  trap 'kill "${pids[@]}"' EXIT
  echo "${pids[in-cgroup]}" >/sys/fs/cgroup/outer/inner/cgroup.procs
  poke=(bash -c "for name in $actors; do echo >$place/\$name.in; read <$place/\$name.out; done")
  "${poke[@]}"
}

# The actors that have events in a JSON file, as one line.
seen_in() {
  jq -rs --arg actors "$actors" \
    '($actors / " ") as $all | $all - ($all - map(.comm)) | join(" ")' "$1"
}

# traces ACTORS OPTION...
traces() {
  json_trace bpf trace.json -e faccessat "${@:2}" "${poke[@]}"
  jq -rs 'map(select(.args.filename == .comm).comm) | sort | join(" ")' trace.json | prints "$1"
}

# records ACTORS OPTION...
records() {
  phost record -e cpu-clock -F 200 -o record.data "${@:2}" "${poke[@]}"
  phost script -i record.data --format json >record.json
  seen_in record.json | prints "$1"
}

test_trace_chooses_whom() {
  start_actors
  traces "$actors" -a
  traces on-cpu-1 -C 1
  traces of-nobody -u nobody
  traces in-cgroup -G outer
  traces 'in-cgroup on-cpu-1' -a --filter-pids "${pids[plain]},${pids[of-nobody]}"
}

test_trace_without_a_workload_runs_until_it_is_interrupted() {
  start_actors
  env --default-signal=INT phost trace --format json -g -e faccessat -o /tmp/endless.json &
  local tracer=$! status=0
  until grep -qs '"filename":"plain"' /tmp/endless.json; do
    kill -0 "$tracer"
    "${poke[@]}"
  done
  "${poke[@]}"
  kill -INT "$tracer"
  wait "$tracer" || status=$?
  ((status == 0 || status == 130))
  seen_in /tmp/endless.json | prints "$actors"
  jq -rs 'map(select(.comm == "plain") | "\(.stack[1].symbol) \(.stack_end)") | unique[]' \
    /tmp/endless.json | prints 'main complete'
}

# Either reader would make an event for each line that it passed on, without end.
test_trace_leaves_out_itself_and_the_readers_of_its_output() {
  start_actors
  phost trace --format json -a -e read,write "${poke[@]}" 2>&1 | cat | tee piped.json >/dev/null
  seen_in piped.json | prints "$actors"
  jq -rs 'map(select(.comm == "cat" or .comm == "tee")) | length' piped.json | prints 0
  jq -rs 'map(select(.name == "write" and .comm == "phost")) | length' piped.json | prints 0
}

test_tracepoints_follow_the_same_choice() {
  start_actors
  phost trace --format json -o event.json -G outer -e sched:sched_switch "${poke[@]}"
  seen_in event.json | prints in-cgroup
  phost trace --format json -o event.json -u nobody -e sched:sched_switch "${poke[@]}"
  seen_in event.json | prints of-nobody
}

test_record_chooses_whom() {
  start_actors
  records "$actors" -a
  records on-cpu-1 -C 1
  records in-cgroup -G outer
}

test_top_watches_the_whole_system() {
  start_actors
  phost top -e cpu-clock -F 200 -d 0.2 --sort comm,sym >top.txt &
  local top=$! name
  for name in $actors; do
    until grep -q "% *$name *\[.\] compute" top.txt; do
      kill -0 "$top"
      "${poke[@]}"
    done
  done
  kill "$top"
  wait "$top"
  grep -q '% *swapper *\[k\] [a-z]' top.txt
}

test_record_unwinds_processes_that_were_already_running() {
  start_actors
  records "$actors" -a -g
  jq -rs 'map(select(.comm == "plain" and .stack[0].symbol == "compute") |
    "\(.stack[1].symbol) \(.stack_end)") | unique[]' record.json | prints 'main complete'
  records on-cpu-1 -C 1 -g
  records in-cgroup -G outer -g
}
