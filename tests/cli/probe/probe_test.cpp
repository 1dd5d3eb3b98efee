// Probes in the live kernel, on a program of the test's own and in groups of its own.
#include <unistd.h>

#include <filesystem>

#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost::test;
using Lines = std::vector<std::string>;

namespace {

bool can_probe() {
  return geteuid() == 0 && std::filesystem::exists("/sys/bus/event_source/devices/uprobe");
}

class Shop : public Scratch {
 public:
  explicit Shop(const std::string& compile = "gcc -O2 -g") {
    output("cp $SOURCE/tests/plugins/probe/programs/shop.c . && " + compile + " shop.c -o shop");
  }

  // $group is removed afterwards. `kept` prints the kernel's probes in this folder's files. perf
  // mounts tracefs, so it gets a namespace.
  Lines lines(const std::string& script) const {
    return lines_of(output(R"sh(set -e
      group=phost_test_$$_$RANDOM
      trap 'phost probe -q -d "$group:*" 2>/dev/null || true' EXIT
      perf() { unshare -m perf "$@"; }
      kept() {
        unshare -m sh -c 'cd /sys/kernel; mountpoint -q tracing || mount -t tracefs none tracing
                          cat tracing/uprobe_events' | grep -F "$PWD/" || true
      }
      hits() { jq -c 'select(.type == "event") | [.name, .args]' "$@"; }
      trace() { phost trace --format json -o out "$@" >/dev/null; hits out; }
    )sh" + script));
  }
};

}  // namespace

TEST_CASE("variables have the values that the program gives them") {
  SKIP_UNLESS(can_probe(), "needs root and uprobes");
  const std::string compile =
      GENERATE("gcc -O0 -g", "gcc -O2 -g", "gcc -O2 -gdwarf-4 -no-pie", "clang -O0 -g",
               "clang -O2 -g -fuse-ld=lld -Wl,-z,separate-loadable-segments");
  INFO(compile);
  CHECK(
      Shop(compile).lines(R"sh(
    trace -e 'probe_shop:sell item->name:string item->id count item->tag.code item->tag.high total' \
      -e 'probe_shop:line=shop.c:33 price other=item->next->name:string item->sizes[1]' \
      -e 'probe_shop:twice:1 amount,sdt_shop:sold name=arg1:string arg2 arg3' \
      -e 'probe_shop:after%return $retval->id' ./shop | LC_ALL=C sort
    kept)sh") ==
      Lines{
          R"(["probe_shop:after__return",{"id":2}])",
          R"(["probe_shop:line",{"price":5,"other":"pear","sizes":[4,5,-6]}])",
          R"(["probe_shop:sell",{"name":"apple","id":-1,"count":3,"code":"ab","high":300,"total":7}])",
          R"(["probe_shop:twice_L1",{"amount":-1}])", R"(["probe_shop:twice_L1",{"amount":3}])",
          R"(["sdt_shop:sold",{"name":"apple","arg2":3,"arg3":-5}])"});
}

TEST_CASE("a stripped Go program is probed by name, but not at a return") {
  SKIP_UNLESS(can_probe() && have_program("go"), "needs root, uprobes and Go");
  CHECK(Shop().lines(R"sh(
    go build -ldflags='-s -w' -o marks $SOURCE/tests/cli/stacks/programs/goroutines.go
    phost probe -x ./marks -F 'main.mar*'
    trace -e probe_marks:main.worker ./marks | uniq
    phost trace -e probe_marks:main.mark%return ./marks 2>&1 | grep -o 'Go moves its stacks' || true)sh") ==
        Lines{"main.mark", R"(["probe_marks:main.worker",{}])", "Go moves its stacks"});
}

TEST_CASE("a semaphore that the kernel cannot raise is reported") {
  const Shop shop("clang -O2 -fuse-ld=lld");
  CHECK_THAT(shop.run("phost probe -x ./shop -D %sold").err, Catch::Contains("separate-loadable"));
}

TEST_CASE("a definition works in record and stat, with terms, and in a path with a space") {
  SKIP_UNLESS(can_probe() && have_program("perf"), "needs root, uprobes and perf");
  CHECK(Shop().lines(R"sh(
    phost record -q -e 'probe_shop:sell:2 price/call-graph=dwarf/' ./shop >/dev/null
    phost script --format json | jq -c '[.name, .args.price, .stack[1].symbol, .stack_end]'
    perf script -F event,trace | grep -o 'probe_shop:sell_L2\|price=.*'
    phost stat -x, -e probe_./shop:twice ./shop 2>&1 >/dev/null | cut -d, -f1
    mkdir 'a b'; cp shop 'a b'
    trace -e 'probe_shop:twice/name=doubled/,probe_shop:sell count' 'a b/shop' | sort
    kept)sh") == Lines{R"(["probe_shop:sell_L2",5,"main","complete"])", "probe_shop:sell_L2",
                       "price=5", "2", R"(["doubled",{}])", R"(["doubled",{}])",
                       R"(["probe_shop:sell",{"count":3}])"});
}

TEST_CASE("each tool lists, uses and deletes the other's probes") {
  SKIP_UNLESS(can_probe() && have_program("perf"), "needs root, uprobes and perf");
  CHECK(Shop().lines(R"sh(
    perf probe -q -x ./shop "$group:theirs=sell:2 price"
    phost probe -q -x shop "$group:ours=sell:2" price
    kept | cut -d' ' -f2- | uniq | wc -l
    diff <(phost probe -l "$group:*" | sed 's/@[^ ]*//') <(perf probe -l "$group:*" | sed 's/@[^ ]*//')
    phost probe -l "$group:*" | grep -c "(on sell:2@$PWD/shop.c in $PWD/shop with price)"
    trace -e $group:theirs ./shop | sed s/$group//
    perf record -q -N --no-bpf-event -e $group:ours ./shop >/dev/null
    perf script -F trace | grep -o 'price=.*'
    perf probe -q -d $group:ours
    phost probe -d $group:theirs | sed s/$group//
    kept)sh") ==
        Lines{"1", "2", R"([":theirs",{"price":5}])", "price=5", "Removed event: :theirs"});
}

TEST_CASE("both tools open a probe with the same perf_event_attr") {
  SKIP_UNLESS(can_probe() && have_program("perf") && have_program("strace"),
              "needs root, uprobes, perf and strace");
  const Lines attrs = Shop().lines(R"sh(
    phost probe -q -x shop "$group:ours=sell:2" price
    for tool in perf phost; do
      LSAN_OPTIONS=detect_leaks=0 unshare -m \
        strace -v -X raw -e perf_event_open -o calls $tool stat -e $group:ours ./shop &>/dev/null
      sed -nE '/\{type=0x2,/!d; s/ (size|exclude_guest)=\w+,//g; s/\}.*//p' calls | tail -n 1
    done)sh");
  REQUIRE(attrs.size() == 2);
  CHECK(attrs[1] == attrs[0]);
}

TEST_CASE("adding is all or nothing, and takes no name that is in use") {
  SKIP_UNLESS(can_probe(), "needs root and uprobes");
  CHECK(Shop().lines(R"sh(
    add() { phost probe -q -x ./shop "$@" 2>&1 | grep -o 'exists already\|Invalid register name' || true; }
    add -n $group:a=sell
    add -a $group:a=sell -a "$group:b=after %nowhere"
    kept
    add $group:a=twice
    add $group:a=after
    add -f $group:a=after
    phost probe -n -q -d "$group:*"
    kept | cut -d' ' -f1 | cut -d/ -f2)sh") ==
        Lines{"Invalid register name", "exists already", "a", "a", "a_1"});
}

TEST_CASE("what a killed run leaves is swept by the next, and what a live one uses is not") {
  SKIP_UNLESS(can_probe(), "needs root and uprobes");
  CHECK(Shop().lines(R"sh(
    mkfifo input output
    phost trace -o /dev/null -e 'probe_shop:sell count' ./shop wait <input >output &
    exec 3>input 4<output
    read -r _ <&4
    phost probe -l >/dev/null
    kept | wc -l
    kill -9 $!; wait $! || true
    exec 3>&-; cat <&4
    trace -e probe_shop:after ./shop
    kept)sh") == Lines{"1", R"(["probe_shop:after",{}])"});
}

TEST_CASE("kallsyms agrees with perf") {
  SKIP_UNLESS(geteuid() == 0 && have_program("perf"), "needs root and perf");
  const Scratch scratch;
  const std::string names = " kallsyms vfs_read do_exit no_such_symbol";
  const std::string ours = scratch.output("phost" + names);
  CHECK(ours == scratch.output("perf" + names));
  CHECK_THAT(ours, Catch::StartsWith("vfs_read: [kernel]"));
}
