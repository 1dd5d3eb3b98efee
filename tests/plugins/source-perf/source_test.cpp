#include <linux/bpf.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <filesystem>
#include <phost/cxx/reader.hpp>
#include <phost/cxx/source.hpp>
#include <set>

#include "parser.hpp"
#include "subject.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost;
using namespace phost::test;

namespace {

constexpr const char* closes = "syscalls:sys_enter_close";
// The subject's negative descriptors, which the tracepoint holds without their sign.
constexpr const char* own_closes = "fd > 1000000";

// What the tests ask about an event, kept past its batch.
struct Seen : phost_event {
  phost_sample sample;
  phost_mapped mapped;
  phost_stack_sample stack_counts;
  uint64_t stack_bytes;
  uint32_t switch_flags;
  std::string bytes;
};

Seen keep(const phost_event& event) {
  Seen seen{event};
  seen.bytes = as_text(as_span(event.payload));
  if (event.kind == PHOST_EVENT_SAMPLE) {
    seen.sample = *static_cast<const phost_sample*>(event.detail);
  } else if (event.kind == PHOST_EVENT_MAPPING) {
    seen.mapped = *static_cast<const phost_mapped*>(event.detail);
  } else if (event.kind == PHOST_EVENT_SWITCH) {
    seen.switch_flags = static_cast<const phost_switch*>(event.detail)->flags;
  }
  if (event.stack != nullptr) {
    seen.stack_counts = *event.stack;
    seen.stack_bytes = event.stack->memory_count != 0 ? event.stack->memory->bytes.size : 0;
  }
  return seen;
}

struct Wanted {
  const char* events = nullptr;
  const char* filter = nullptr;
  uint32_t feeds = 0;
  phost_stack_request stack{};
  uint64_t buffer_bytes = 0;
};

// An open source. Every batch is checked for its order and its horizon.
class Session {
 public:
  Session(Subject& subject, const Wanted& wanted) : subject_(subject) {
    if (wanted.events != nullptr) {
      types = parser_.parse(wanted.events, {.filter = wanted.filter, .target = &subject.target});
    }
    for (const phost_event_type* type : types) {
      samples_.push_back({type, wanted.stack});
    }
    request_ = {.size = sizeof request_,
                .feeds = wanted.feeds,
                .abi = &native_abi(),
                .target = &subject.target,
                .samples = samples_.data(),
                .sample_count = samples_.size(),
                .buffer_bytes = wanted.buffer_bytes};
    check(source_.open, &host(), &request_, &instance_, &info);
  }
  Session(const Session&) = delete;
  ~Session() { source_.close(instance_); }

  Session& run() {
    subject_.release();
    while (!subject_.ended()) {
      read(5);
    }
    source_.stop(instance_);
    while (!read(0)) {
    }
    CHECK(out_of_order_ == 0);
    return *this;
  }

  [[nodiscard]] std::vector<Seen> of(uint32_t kind) const {
    std::vector<Seen> chosen;
    std::ranges::copy_if(seen_, std::back_inserter(chosen),
                         [&](const Seen& event) { return event.kind == kind; });
    return chosen;
  }
  [[nodiscard]] size_t samples() const { return of(PHOST_EVENT_SAMPLE).size(); }

  Types types;
  phost_source_info info = sized<phost_source_info>();
  uint64_t lost = 0;

 private:
  bool read(uint32_t wait_ms) {
    auto batch = sized<phost_batch>();
    check(source_.read, instance_, wait_ms, &batch);
    for (const phost_event* event : std::span(batch.events, batch.count)) {
      out_of_order_ += event->time_ns < std::exchange(floor_ns_, event->time_ns) ? 1 : 0;
      seen_.push_back(keep(*event));
      if (event->kind == PHOST_EVENT_LOST) {
        lost += static_cast<const phost_lost*>(event->detail)->count;
      }
    }
    out_of_order_ += batch.horizon_ns < floor_ns_ || batch.horizon_ns > monotonic_ns() ? 1 : 0;
    floor_ns_ = batch.horizon_ns;
    return batch.finished != 0;
  }

  const phost_source& source_ = require<phost_source>(host(), PHOST_SOURCE_ID, "perf");
  Subject& subject_;
  Parser parser_;
  std::vector<phost_sample_request> samples_;
  phost_source_request request_{};
  void* instance_ = nullptr;
  std::vector<Seen> seen_;
  uint64_t floor_ns_ = 0;
  int out_of_order_ = 0;
};

size_t mappings_of_subject(const Session& session) {
  struct stat file{};
  stat(subject_path().c_str(), &file);
  return std::ranges::count_if(session.of(PHOST_EVENT_MAPPING), [&](const Seen& event) {
    return event.bytes == subject_path() && event.mapped.inode == file.st_ino;
  });
}

bool can_trace() { return geteuid() == 0 && Parser().has(closes); }
bool can_probe() {
  return geteuid() == 0 && std::filesystem::exists("/sys/bus/event_source/devices/uprobe");
}

// A BPF program that counts its runs, in an array that the cookie indexes.
class CountingProgram {
 public:
  explicit CountingProgram(bpf_prog_type type) {
    bpf_attr request = blank();
    request.map_type = BPF_MAP_TYPE_ARRAY;
    request.key_size = 4;
    request.value_size = 8;
    request.max_entries = 2;
    map_ = Descriptor(call(BPF_MAP_CREATE, request));
    const bpf_insn code[] = {
        {BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_attach_cookie},
        {BPF_STX | BPF_MEM | BPF_W, 10, 0, -4, 0},
        {BPF_ALU64 | BPF_MOV | BPF_X, 2, 10, 0, 0},
        {BPF_ALU64 | BPF_ADD, 2, 0, 0, -4},
        {BPF_LD | BPF_DW, 1, BPF_PSEUDO_MAP_FD, 0, map_.get()},
        {},
        {BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_map_lookup_elem},
        {BPF_JMP | BPF_JEQ, 0, 0, 2, 0},
        {BPF_ALU64 | BPF_MOV, 1, 0, 0, 1},
        {BPF_STX | BPF_ATOMIC | BPF_DW, 0, 1, 0, BPF_ADD},
        {BPF_ALU64 | BPF_MOV, 0, 0, 0, 0},
        {BPF_JMP | BPF_EXIT, 0, 0, 0, 0},
    };
    request = blank();
    request.prog_type = type;
    request.insn_cnt = std::size(code);
    request.insns = reinterpret_cast<uintptr_t>(code);
    request.license = reinterpret_cast<uintptr_t>("");
    fd = Descriptor(call(BPF_PROG_LOAD, request));
  }

  [[nodiscard]] bool allowed() const { return static_cast<bool>(map_); }
  [[nodiscard]] uint64_t runs(uint32_t cookie) const {
    uint64_t value = 0;
    bpf_attr request = blank();
    request.map_fd = map_.get();
    request.key = reinterpret_cast<uintptr_t>(&cookie);
    request.value = reinterpret_cast<uintptr_t>(&value);
    call(BPF_MAP_LOOKUP_ELEM, request);
    return value;
  }

  Descriptor fd;

 private:
  static bpf_attr blank() {
    bpf_attr request;
    std::memset(&request, 0, sizeof request);
    return request;
  }
  static int call(bpf_cmd command, bpf_attr& request) {
    return static_cast<int>(syscall(SYS_bpf, command, &request, sizeof request));
  }

  Descriptor map_;
};

}  // namespace

TEST_CASE("a clock's samples hold the stack that was asked for") {
  Subject subject("spin", 60);
  Session session(subject, {.events = "task-clock/freq=1000/u",
                            .stack = {PHOST_NEED_MEMORY | PHOST_NEED_USER_CHAIN, 250}});
  REQUIRE(session.run().samples() > 10);
  const Seen middle = session.of(PHOST_EVENT_SAMPLE)[session.samples() / 2];
  CHECK(middle.pid == subject.pid);
  CHECK(middle.sample.type == session.types[0]);
  CHECK(middle.sample.period == 1'000'000);
  CHECK(middle.stack_counts.registers != nullptr);
  CHECK(middle.stack_counts.user_chain_count > 0);
  CHECK(middle.stack_bytes == 256);
}

TEST_CASE("the default event opens on any machine") {
  Subject subject("spin", 1);
  Parser parser;
  const perf_event_attr attr = attr_of(parser.parse(nullptr, {.target = &subject.target}).at(0));
  CHECK((attr.type == PERF_TYPE_HARDWARE || attr.config == PERF_COUNT_SW_TASK_CLOCK));
  CHECK(attr.sample_freq > 0);
  CHECK(attr.exclude_guest == 0);
}

TEST_CASE("page faults give their addresses") {
  Subject subject("touch", 100);
  Session session(subject, {.events = "minor-faults/period=1/u"});
  std::set<uint64_t> pages;
  for (const Seen& fault : session.run().of(PHOST_EVENT_SAMPLE)) {
    if (fault.sample.address >> 24 == 0x50) {
      pages.insert(fault.sample.address);
    }
  }
  CHECK(pages.size() == 100);
}

TEST_CASE("a group's leader samples for its members") {
  Subject subject("touch", 100);
  Session session(subject, {.events = "{minor-faults/period=10/,faults}:Su"});
  uint64_t faults = 0;
  for (const Seen& event : session.run().of(PHOST_EVENT_SAMPLE)) {
    faults += event.sample.type == session.types[1] ? event.sample.period : 0;
  }
  CHECK(faults > 100);
  CHECK(session.samples() < faults / 2);
}

TEST_CASE("a breakpoint sees each write") {
  const std::string address =
      Scratch().output("nm " + subject_path() + " | awk '/ watched$/ { printf $1 }'");
  const std::string event = "mem:0x" + address + ":w:u";
  Subject subject("work", 25);
  SKIP_UNLESS(std::filesystem::exists("/sys/bus/event_source/devices/breakpoint"),
              "no breakpoints");
  CHECK(Session(subject, {.events = event.c_str()}).run().samples() == 25);
}

TEST_CASE("tracepoints and probes cover the threads and children of the target, and no others") {
  const bool probe = GENERATE(false, true);
  SKIP_UNLESS(probe ? can_probe() : can_trace(), "needs root, tracepoints and uprobes");
  const Wanted wanted = probe ? Wanted{"probe_subject:probed"} : Wanted{closes, own_closes};
  SECTION("a workload") {
    Subject subject("family", 2000);
    subject.target.inherit = GENERATE(0, 1);
    Session session(subject, wanted);
    Subject bystander("work", 10);
    bystander.release();
    bystander.ended(true);
    CHECK(session.run().samples() == (subject.target.inherit != 0 ? 6000 : 4000));
  }
  SECTION("a running process") {
    Subject subject("attachable", 100);
    CHECK(Session(subject, wanted).run().samples() == 200);
  }
  SECTION("one thread") {
    Subject subject("attachable", 100);
    std::swap(subject.target.pids, subject.target.tids);
    CHECK(Session(subject, wanted).run().samples() == 100);
  }
  SECTION("an excluded process") {
    Subject subject("family", 100);
    Session session(subject, wanted);
    subject.target.excluded_pids = subject.target.pids;
    CHECK(session.run().samples() == 100);
  }
}

TEST_CASE("a thread that starts during the attach is sampled once") {
  SKIP_UNLESS(can_trace(), "needs root and tracepoints");
  Subject subject("breeding", 5);
  Session session(subject, {closes, own_closes});
  // The kernel can be in the middle of making one thread, which then has no event at all.
  const size_t samples = session.run().samples();
  CHECK((samples == 300 * 5 || samples == 299 * 5));
}

TEST_CASE("a return probe fires in the caller") {
  SKIP_UNLESS(can_probe(), "needs root and uprobes");
  Subject subject("work", 1);
  Session session(subject, {"probe_subject:probed,probe_subject:probed%return"});
  const std::vector<Seen> hits = session.run().of(PHOST_EVENT_SAMPLE);
  REQUIRE(hits.size() == 2);
  CHECK(hits[1].sample.type == session.types[1]);
  CHECK(hits[1].sample.ip != hits[0].sample.ip);
}

TEST_CASE("delivered and lost samples add up") {
  SKIP_UNLESS(can_trace(), "needs root and tracepoints");
  Subject subject("family", 20'000);
  Session session(subject, {.events = closes, .filter = own_closes, .buffer_bytes = 4096});
  // With no reader until the end, the kernel has no room to report the loss.
  if (GENERATE(false, true)) {
    subject.release();
    subject.ended(true);
  }
  session.run();
  CHECK(session.samples() + session.lost == 60'000);
}

TEST_CASE("a bad filter is refused with the fields that there are") {
  SKIP_UNLESS(can_trace(), "needs root and tracepoints");
  Subject subject("work", 1);
  CHECK_THROWS_WITH(Session(subject, {closes, "colour == 1"}),
                    Catch::Contains("rejects the filter"));
}

TEST_CASE("every process of a fork storm is reported") {
  Subject subject("storm", 300);
  Session session(subject, {.feeds = PHOST_FEED_MAPPINGS});
  subject.release();
  pollfd wake = {session.info.wake_fd, POLLIN, 0};
  CHECK(poll(&wake, 1, 60'000) == 1);
  subject.ended(true);
  session.run();
  CHECK(mappings_of_subject(session) == 301);
  CHECK(session.of(PHOST_EVENT_GONE).size() == 301);
  // The state at the start has a fork and an exec too.
  CHECK(session.of(PHOST_EVENT_FORK).size() == 301);
  CHECK(session.of(PHOST_EVENT_EXEC).size() == 302);
}

TEST_CASE("attaching gives the state at the start") {
  Subject subject("attachable", 1);
  Session session(subject, {.feeds = PHOST_FEED_MAPPINGS});
  CHECK(mappings_of_subject(session.run()) == 1);
  CHECK(session.of(PHOST_EVENT_FORK).size() == 2);
  CHECK(session.of(PHOST_EVENT_GONE).size() == 2);
}

TEST_CASE("a sleep is a switch out and a switch in") {
  Subject subject("sleep", 30);
  Session session(subject, {.feeds = PHOST_FEED_SWITCHES});
  const std::vector<Seen> switches = session.run().of(PHOST_EVENT_SWITCH);
  CHECK(std::ranges::adjacent_find(switches, [](const Seen& out, const Seen& in) {
          return out.switch_flags == PHOST_SWITCH_OUT && in.switch_flags == 0 &&
                 in.time_ns - out.time_ns > 10'000'000;
        }) != switches.end());
}

TEST_CASE("a BPF program runs once for each hit") {
  SKIP_UNLESS(can_probe(), "needs root and uprobes");
  const bool probe = GENERATE(true, false);
  const CountingProgram program(probe ? BPF_PROG_TYPE_KPROBE : BPF_PROG_TYPE_PERF_EVENT);
  SKIP_UNLESS(program.allowed(), "BPF is not allowed");
  Subject subject(probe ? "family" : "touch", 500);
  subject.target.inherit = GENERATE(0, 1);
  Parser parser;
  const phost_event_type* type =
      parser
          .parse(probe ? "probe_subject:probed" : "faults/period=1/u", {.target = &subject.target})
          .at(0);
  check(parser->attach_program, type, &subject.target, program.fd.get(), 1);
  subject.release();
  subject.ended(true);
  parser->detach_program(type);
  if (probe) {
    CHECK(program.runs(1) == (subject.target.inherit != 0 ? 1500 : 1000));
  } else {
    CHECK(program.runs(1) > 500);
  }
}
