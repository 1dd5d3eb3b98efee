#include <unistd.h>

#include "support/shell.hpp"
#include "support/test.hpp"

#if __has_include(<catch2/catch_approx.hpp>)
#include <catch2/catch_approx.hpp>
using Catch::Approx;
#endif

using namespace phost::test;
using Catch::Contains;

namespace {

// perf mounts tracefs, so it gets mounts of its own. `counts` prints the values on one line.
constexpr const char* prelude = R"sh(
  set -e
  perf() { unshare -m perf "$@"; }
  # LeakSanitizer does not work under ptrace.
  strace() { LSAN_OPTIONS=detect_leaks=0 command strace "$@"; }
  counts() { "$1" stat -x, -o counts.csv "${@:2}"; grep , counts.csv | cut -d, -f1 | paste -sd' '; }
  put() { mkdir -p "${1%/*}"; echo "$2" >"$1"; }
  calls=syscalls:sys_enter_getppid
)sh";

struct Bench : Scratch {
  std::string says(const std::string& script) const { return output(prelude + script); }
  void compile() const {
    output("cc -O1 -pthread -o counted $SOURCE/tests/cli/stat/programs/counted.c");
  }
};

bool can_compare() {
  static const bool can =
      geteuid() == 0 && have_program("strace") &&
      Scratch().run("unshare -m perf stat -e syscalls:sys_enter_getppid true").status == 0;
  return can;
}
constexpr const char* needs_perf = "it takes root, perf, strace and syscall tracepoints";

// Two PMUs that are the software one under other names, two sensor chips, and eight processors.
constexpr const char* machine = R"sh(
  phost config perf.sysfs=$PWD/sys
  d=sys/bus/event_source/devices
  put $d/fake/type 1; put $d/fake/format/low config:0; put $d/fake/format/high config:1-3
  put $d/fake/events/touched high=1; put $d/fake/events/touched.scale 2.5e-1
  put $d/fake/events/touched.unit quads
  put $d/absent/type 4000; put $d/absent/events/nothing config=1
  h=sys/class/hwmon
  put $h/hwmon0/name 'Core Temp'; put $h/hwmon0/temp1_input 45500; put $h/hwmon0/temp1_label 'Core 0'
  put $h/hwmon0/temp2_input -2000; put $h/hwmon0/temp3_max 90000
  put $h/hwmon1/name board; put $h/hwmon1/temp1_input 30000; put $h/hwmon1/fan1_input 1200
  put $h/hwmon1/power1_input 12500000; put $h/hwmon1/energy1_input 5000000
  c=sys/devices/system/cpu
  put $c/present 0-7; put $c/online 0-3; put $c/smt/active 1
  for n in 0 1 2 3; do
    put $c/cpu$n/topology/thread_siblings_list $((n & 2))-$((n | 1))
    put $c/cpu$n/topology/package_cpus_list 0-3
  done
)sh";

}  // namespace

TEST_CASE_METHOD(Bench, "stat counts what perf counts, in threads and children too") {
  SKIP_UNLESS(can_compare(), needs_perf);
  compile();
  const std::pair<const char*, const char*> cases[] = {
      {"-e $calls ./counted 1000", "3000\n"},
      {"-e {$calls\\,syscalls:sys_enter_wait4},sched:sched_process_fork ./counted 7", "21 1 2\n"},
      {"-e syscalls:sys_enter_madvise --filter 'behavior == 15' ./counted 1", "3\n"},
      {"-e syscalls:sys_enter_madvise --filter 'behavior == 1' ./counted 1", "0\n"},
      {"-r 3 -e $calls ./counted 5", "15\n"},
  };
  for (const auto& [options, expected] : cases) {
    CAPTURE(options);
    CHECK(says(std::string("counts phost ") + options) == expected);
    CHECK(says(std::string("counts perf ") + options) == expected);
  }
  const double faults = std::stod(says("counts phost -e faults:u ./counted 2000"));
  CHECK(faults >= 6000);
  CHECK(faults == Approx(std::stod(says("counts perf -e faults:u ./counted 2000"))).margin(30));
  CHECK(says("counts phost -i -e $calls ./counted 10") == "20\n");
  CHECK(says("counts phost -D 100000 -e $calls ./counted 10") == "<not counted>\n");
  // The workload starts once the counters are on, and ends after the process that is counted.
  CHECK(says(R"sh(
    mkfifo go over
    ./counted 100 wait <>go 1<>over &
    counts phost -p $! -e $calls sh -c 'exec 3<over; echo >go; cat <&3 >/dev/null')sh") == "300\n");
}

TEST_CASE_METHOD(Bench, "stat opens the perf_event_attr that perf opens") {
  SKIP_UNLESS(can_compare(), needs_perf);
  // perf 6.1 still sets exclude_guest by default, which later versions do not.
  write("attrs", R"sh(
    LSAN_OPTIONS=detect_leaks=0 unshare -m strace -v -X raw -e perf_event_open -o calls "$1" stat -e "$2" -o /dev/null true
    sed -nE '/sample_type=0x10000/!d; s/ (size|exclude_guest)=\w+,//g
      s/\}, [0-9]+, -1, [0-9]+,/} follows/; s/\}, [0-9]+, -1, -1,/} leads/; s/ = .*//p' calls | uniq
  )sh");
  for (const std::string events :
       {"task-clock,cs:u,faults:k", "{cs,faults:u}:D,migrations", "software/config=10/",
        "sched:sched_switch", "L1-dcache-load-misses,r1a8,instructions:u", "mem:0x1000/8:w"}) {
    CAPTURE(events);
    const std::string ours = says("bash attrs phost '" + events + "'");
    CHECK_THAT(ours, Contains("enable_on_exec=1"));
    CHECK(ours == says("bash attrs perf '" + events + "'"));
  }
}

TEST_CASE_METHOD(Bench, "stat scales a multiplexed count as perf does") {
  SKIP_UNLESS(can_compare(), needs_perf);
  SKIP_UNLESS(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the reading is written little-endian");
  // No machine multiplexes software events, so strace replaces what the kernel reports.
  const auto reported = [&](const std::string& running, const std::string& command) {
    return says(
        "strace -o /dev/null -P 'anon_inode:[perf_event]' -e inject=read:poke_exit=@arg2="
        "6400000000000000c800000000000000" +
        running + "00000000000000 " + command +
        " -x, -e faults true 2>&1 | grep faults | cut -d, -f1,4,5");
  };
  for (const std::string tool : {"phost", "perf"}) {
    CHECK(reported("32", tool + " stat") == "400,50,25.00\n");
    CHECK(reported("32", tool + " stat --no-scale") == "100,50,25.00\n");
    CHECK_THAT(reported("00", tool + " stat"), Contains("<not counted>,0,"));
  }
}

TEST_CASE_METHOD(Bench, "stat keeps apart not supported, not counted and not permitted") {
  SKIP_UNLESS(can_compare(), needs_perf);
  CHECK(says(machine + std::string("counts phost -e absent/nothing/,{nothing\\,major-faults} true"))
            .starts_with("<not supported> <not supported> "));
  // The second call is the follower's, which then opens alone.
  const std::string failing =
      "LSAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e inject=perf_event_open:error=";
  const std::string crowded = failing + "EINVAL:when=2 phost stat -x, -e ";
  const Outcome full = run(crowded + "'{cs,dummy}' true");
  CHECK_THAT(full.err, Contains("<not counted>,,dummy") && Contains("does not fit in its group"));
  CHECK_THAT(run(crowded + "'{cs,dummy}:W' true").err, Contains("\n0,,dummy"));

  const Outcome some = run(failing + "EACCES:when=1..2 phost stat -x, -e cs:k,dummy true");
  CHECK(some.status == 0);
  CHECK_THAT(some.err, Contains("<not permitted>,,cs:k") && Contains("\n0,,dummy:u,") &&
                           Contains("run as root"));
  const Outcome all = run(failing + "EACCES phost stat touch ran");
  CHECK(all.status == 1);
  CHECK_THAT(all.err, Contains("Permission denied") && Contains("remedy: run as root"));
  CHECK(run("test -e ran").status == 1);
}

TEST_CASE_METHOD(Bench, "stat writes perf's formats") {
  SKIP_UNLESS(can_compare(), needs_perf);
  // Without the figures, which differ from run to run, and perf 6.1's comments and metrics.
  write("shape", R"sh(
    "$1" stat "${@:2}" 2>&1 | sed -E 's/ +(#|\( \+-).*//; s/, "metric-value.*/}/
      s/(,100.00),.*/\1/; s/[0-9]+\.[0-9]+ \+- [0-9.]+/N/; s/^ *[0-9]+\.[0-9]{5,}/N/; s/^ +N/N/
      s/[0-9]+(\.[0-9]+)?/N/g; s/ +$//; /^$/d; /seconds (user|sys)/d' | uniq
  )sh");
  // perf prints no interval for a workload that ends before it starts to wait.
  write("patient", "until grep -q '^State:.S' /proc/$PPID/status; do :; done");
  for (const std::string options : {"", "-x,", "-j", "-r2", "-r2 -x,", "-r2 -j", "-I 100000",
                                    "-I 100000 -x,", "-I 100000 -j"}) {
    CAPTURE(options);
    const std::string command = " -e dummy,alignment-faults " + options + " sh patient";
    const std::string ours = says("bash shape phost" + command);
    CHECK_THAT(ours, Contains("alignment-faults"));
    CHECK(ours == says("bash shape perf" + command));
  }
  CHECK(says("phost stat -j -o - -e 'software/config=9,config1=0/' true | jq -r .event") ==
        "software/config=9,config1=0/\n");
  CHECK_THAT(says("phost stat -x, -o - -e 'software/config=9,config1=0/' true"),
             Contains("0,,\"software/config=9,config1=0/\","));
  CHECK_THAT(says("phost stat -o - true"), Contains("msec task-clock") &&
                                               Contains("CPUs  CPUs_utilized") &&
                                               Contains("seconds user") && !Contains("duration"));
}

TEST_CASE_METHOD(Bench, "stat repeats, prints intervals and ends as asked") {
  SKIP_UNLESS(can_compare(), needs_perf);
  compile();
  // 30, 60 and 90 calls: their mean has a standard deviation of 28.87%.
  write("growing", "echo >>runs; exec ./counted $((10 * $(wc -l <runs)))");
  CHECK(says("phost stat -r3 -x, -o - -e syscalls:sys_enter_exit,$calls sh growing |"
             "awk -F, 'NR == 1 { print $1, $4 } NR == 2 { print int($1 / 10) * 10, ($4 + 0 > 27) "
             "}'") == "1 0.00%\n60 1\n");
  CHECK(says("phost stat -I 1 -x, -o - -e $calls ./counted 20000 |"
             "awk -F, '{ sum += $2 } END { print sum }'") == "60000\n");
  CHECK(says("phost stat -I 1 --interval-count 3 -j -o - -e cs sleep 100 | jq -s length") == "3\n");
  CHECK(run("phost stat --timeout 1 -n sleep 100").status == 0);
  CHECK(run("phost stat -n sh -c 'exit 7'").status == 7);
  CHECK(run("phost stat -n ./absent").status == 127);
  CHECK(says("phost stat -r2 -n grep SigIgn /proc/self/status | uniq") ==
        says("grep SigIgn /proc/self/status"));
  const Outcome stopped = run("phost stat -r 9 -e cs sh -c 'echo ran; kill $PPID; exec sleep 100'");
  CHECK(stopped.status == 143);
  CHECK(stopped.out == "ran\n");
  CHECK_THAT(stopped.err, Contains("time elapsed"));
}

TEST_CASE_METHOD(Bench, "stat reads PMUs, sensors and the topology from sysfs") {
  SKIP_UNLESS(can_compare(), needs_perf);
  says(machine);
  CHECK(says("phost stat -x, -o - -e '{faults,fake/high=1/,fake/touched/,touched}' true | awk -F, "
             "'NR == 1 { n = $1 } { print $1 / n, $2 }'") == "1 \n1 \n0.25 quads\n0.25 quads\n");
  CHECK(
      says("phost stat -x, -o - -e temp_core_0,hwmon0/temp2/,temp1,hwmon_board/fan1/,power1,"
           "energy1 sh -c 'echo 7500000 >sys/class/hwmon/hwmon1/energy1_input' | cut -d, -f1-3") ==
      "45.50,'C,temp_core_0\n-2.00,'C,hwmon0/temp2/\n45.50,'C,hwmon_core_temp/temp_core_0/\n"
      "30.00,'C,hwmon_board/temp1/\n1200,rpm,hwmon_board/fan1/\n12.50,W,power1\n2.50,J,energy1\n");
  CHECK(says("counts phost -e fan1 rm sys/class/hwmon/hwmon1/fan1_input") == "<not counted>\n");
  CHECK(says("counts phost -e num_cpus,num_cpus_online,num_cores,tool/num_packages/,smt_on true") ==
        "8 4 2 1 1\n");
  CHECK(says("phost list -j pmu hwmon | jq -r '.[] | [.EventName, .ScaleUnit] | join(\" \")'") ==
        "absent/nothing/ \nfake/touched/ 2.5e-1quads\ntemp_core_0 0.001'C\ntemp2 0.001'C\n"
        "energy1 1e-06J\npower1 1e-06W\ntemp1 0.001'C\n");
}

TEST_CASE_METHOD(Bench, "stat's times are those of its footer, and feed metrics") {
  SKIP_UNLESS(can_compare(), needs_perf);
  compile();
  CHECK(says(R"sh(
    phost stat -o - -e duration_time,user_time,system_time ./counted 20000 | awk '
      / ns / { ns[n++] = $1 }
      / seconds / { gap = $1 - ns[s++] / 1e9; print (gap * gap < 1e-6) }
      END { print (ns[1] + ns[2] > 0) }' | paste -sd' ')sh") == "1 1 1 1\n");
  write("mine.json", R"js([
    {"MetricName": "each", "MetricGroup": "Mine", "ScaleUnit": "0.5pairs",
     "MetricExpr": "syscalls:sys_enter_getppid / syscalls:sys_enter_exit"},
    {"MetricName": "twice", "MetricGroup": "Mine", "MetricExpr": "2 * each"}])js");
  CHECK(says("phost stat --metrics-file mine.json -M Mine,each -x, -o - ./counted 50 |"
             "cut -d, -f1,6,7") == "150,75.000,pairs  each\n,300.0,twice\n1,,\n");
}

TEST_CASE_METHOD(Bench, "stat explains what is wrong with its options") {
  const std::pair<const char*, const char*> cases[] = {
      {"-e no-such", "there is no such event"},
      {"-e hwmon0/temp9999/", "there is no sensor"},
      {"-e cs --filter 'x == 1'", "needs a tracepoint"},
      {"-M nothing", "no metric or group"},
      {"-A", "cannot be divided"},
      {"-r 0", "-r takes"},
      {"--interval-count 2", "add -I"},
      {"-G a --for-each-cgroup b", "give one of them"},
      {"-G no/such/cgroup", "there is no cgroup"},
  };
  for (const auto& [options, cause] : cases) {
    const Outcome outcome = run(std::string("phost stat ") + options + " echo ran");
    CHECK(outcome.status == 1);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, Contains(cause) && Contains("remedy"));
  }
}

TEST_CASE_METHOD(Bench, "list names what perf names, and looks no further than it is asked") {
  SKIP_UNLESS(can_compare(), needs_perf);
  // Probes that others define come and go.
  const std::string names = " | grep -F '[Tracepoint' | grep -vE 'probe|phost_|sdt_' | sort";
  CHECK(says("phost list tracepoint" + names) == says("perf list tracepoint" + names));
  CHECK(says("phost list 'sched:*_sw*'") == says("perf list 'sched:*_sw*' | grep Tracepoint"));
  const std::string words = " | grep -F '[Software' | grep -oE '[a-z-]{2,} ' | sort";
  CHECK(says("phost list sw" + words) == says("perf list sw" + words));
  CHECK(says("phost list --raw-dump hw | wc -w") == says("perf list hw | grep -c Hardware || :"));
  CHECK(says("phost list --raw-dump FAULTS") ==
        "alignment-faults emulation-faults major-faults minor-faults page-faults "
        "page_faults_per_second\n");
  CHECK(says("phost list -j | jq length") == says("phost list --raw-dump | wc -w"));
  CHECK(says("phost list -j no-such-thing | jq -c .") == "[]\n");
  CHECK(says("phost list --raw-dump metricgroup") == "Cache Default Software\n");
  CHECK_THAT(says("strace -e %file,perf_event_open,fsopen phost list sw tool 2>&1"),
             Contains("task-clock") && !Contains("\"/sys/") && !Contains("perf_event_open(") &&
                 !Contains("fsopen") && !Contains("metrics.so"));
  write("all.json", says("phost list -j metric"));
  CHECK(says("phost list -j --metrics-file all.json metric") == read("all.json"));
}

TEST_CASE_METHOD(Bench, "threads are counted apart, as perf counts them") {
  SKIP_UNLESS(can_compare(), needs_perf);
  write("two.py", R"py(
import os, threading
def work(times):
    start.wait()
    for _ in range(times):
        os.getppid()
start = threading.Event()
other = threading.Thread(target=work, args=[20])
other.start()
print(os.getpid(), other.native_id, flush=True)
input()
start.set()
work(10)
other.join()
print("done", flush=True)
input()
)py");
  for (const std::string tool : {"phost", "perf"}) {
    CAPTURE(tool);
    CHECK(says("tool=" + tool + R"sh(
      rm -f in out; mkfifo in out
      /usr/bin/python3 two.py <in >out &
      exec 5>in 6<out
      read -r first second <&6
      $tool stat --per-thread -x, -o rows -p $first -e $calls sh -c 'echo >&5; read -r _ <&6'
      echo >&5
      grep , rows | cut -d, -f1,2 | sed "s/-$first,/ first /; s/-$second,/ second /" | sort)sh") ==
          "python3 first 10\npython3 second 20\n");
  }
  CHECK_THAT(run("phost stat --per-thread true").err, Contains("use --per-thread with -p or -t"));
  CHECK_THAT(run("phost stat --per-core true").err, Contains("cannot be divided by processor"));
}

TEST_CASE_METHOD(Bench, "commands run around each run, and counts go where they are told") {
  CHECK(says(R"sh(
    phost stat -r 2 --table --pre 'echo pre >>log' --post 'echo post >>log' -e faults:u -o table sh -c 'echo run >>log'
    paste -sd' ' log; grep -c ' ([-+]0\.' table)sh") == "pre run post pre run post\n2\n");
  CHECK_THAT(run("phost stat --pre false touch ran; ls").out, !Contains("ran"));
  CHECK(says(R"sh(
    phost stat -x, -e faults:u -o both true; phost stat -x, -e faults:u -o both --append true
    phost stat -x, -e faults:u --log-fd 7 true 7>>both; grep -c faults both)sh") == "3\n");
  CHECK_THAT(run("phost stat --log-fd 77 true").err, Contains("is not open"));
}

TEST_CASE_METHOD(Bench, "the summary is the sum of the intervals") {
  compile();
  CHECK(says(R"sh(
    phost stat -I 10 --summary -x, -e faults:u -o rows sh -c './counted 100; sleep 0.1; ./counted 100'
    awk -F, '$1 == "summary" { print ($2 == sum), (sum > 600), (NR > 2) } { sum += $2 }' rows)sh") ==
        "1 1 1\n");
  CHECK(says("phost stat -I 10 --summary -x, -e target_cpu,smt_on,core_wide sleep 0.1 2>&1 | grep "
             "-c '^summary,[01],'") == "3\n");
}
