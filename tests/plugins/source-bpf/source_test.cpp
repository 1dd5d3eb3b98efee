#include <sys/syscall.h>

#include <algorithm>
#include <phost/cxx/reader.hpp>
#include <phost/cxx/source.hpp>
#include <set>

#include "pipeline/packed_event.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"
#include "target/workload.hpp"

namespace phost::test {
namespace {

using Texts = std::vector<std::string>;

constexpr phost_operand address_argument{PHOST_FROM_ARGUMENT, 0, 1};
constexpr phost_operand number_argument{PHOST_FROM_ARGUMENT, 0, 2};

// One run of the subject, with its getpgid calls traced.
class Run {
 public:
  phost_source_request request{.size = sizeof request, .feeds = PHOST_FEED_SYSCALLS};
  phost_target target{
      .size = sizeof target, .kind = PHOST_TARGET_WORKLOAD, .uid = -1, .inherit = 1};
  std::vector<phost_syscall_plan> plans;
  std::vector<phost_capture_rule> rules;
  bool reads_while_running = true;
  Scratch scratch;

  void play(Texts words) {
    words.insert(words.begin(),
                 {build_path("tests/plugins/source-bpf/bpf-subject"), scratch.path()});
    Workload workload(words);
    const int32_t pid = workload.pid();
    target.pids = {&pid, 1};
    plans.push_back({.abi = &native_abi(),
                     .rules = rules.data(),
                     .rule_count = static_cast<uint32_t>(rules.size()),
                     .number = SYS_getpgid});
    request.abi = &native_abi();
    request.target = &target;
    request.plans = plans.data();
    request.plan_count = static_cast<uint32_t>(plans.size());

    auto info = sized<phost_source_info>();
    check(source_.open, &host(), &request, &instance_, &info);
    workload.release();
    while (!workload.wait_for_end(1)) {
      if (reads_while_running) {
        read();
      }
    }
    source_.stop(instance_);
    while (read()) {
    }
    source_.close(instance_);
    REQUIRE(workload.reap() == 0);
  }

  [[nodiscard]] std::vector<const Event*> of(uint32_t kind) const {
    std::vector<const Event*> found;
    for (const OwnedEvent& event : events_) {
      if (event->kind == kind) {
        found.push_back(&*event);
      }
    }
    return found;
  }

  // Each entry's captures, joined by "|", with "+" after one that is cut.
  [[nodiscard]] Texts captures() const {
    Texts texts;
    for (const Event* entry : of(PHOST_EVENT_SYSCALL_ENTRY)) {
      std::string& text = texts.emplace_back();
      for (Reader reader(as_span(entry->payload)); reader.remaining() != 0;) {
        const auto* header =
            reinterpret_cast<const phost_capture*>(reader.take(sizeof(phost_capture)).data());
        text.append(text.empty() ? "" : "|").append(as_text(reader.take(header->length)));
        text.append((header->flags & PHOST_CAPTURE_CUT) != 0 ? "+" : "");
        reader.skip(-header->length % 8);
      }
    }
    return texts;
  }

  [[nodiscard]] uint64_t lost() const {
    uint64_t count = 0;
    for (const Event* gap : of(PHOST_EVENT_LOST)) {
      count += gap->as<phost_lost>().count;
    }
    return count;
  }

 private:
  bool read() {
    auto batch = sized<phost_batch>();
    check(source_.read, instance_, 0, &batch);
    for (const phost_event* event : std::span(batch.events, batch.count)) {
      events_.emplace_back().assign({*event});
    }
    return batch.finished == 0;
  }

  const phost_source& source_ = require<phost_source>(host(), PHOST_SOURCE_ID, "bpf");
  void* instance_ = nullptr;
  std::vector<OwnedEvent> events_;
};

#define NEEDS_BPF SKIP_UNLESS(geteuid() == 0, "BPF needs root")

TEST_CASE("bytes are copied up to the cap and up to a mapping's edge") {
  NEEDS_BPF
  Run run;
  run.rules = {{.when = PHOST_AT_ENTRY,
                .kind = PHOST_CAPTURE_BYTES,
                .address = address_argument,
                .length = number_argument,
                .cap = 8}};
  run.play({"memory"});
  CHECK(run.captures() == Texts{"abc", "abcdefgh+", std::string("end\0+", 5), "", ""});
}

TEST_CASE("a string that just fits its cap is not cut") {
  NEEDS_BPF
  Run run;
  run.rules = {{.when = PHOST_AT_ENTRY,
                .kind = PHOST_CAPTURE_STRING,
                .address = address_argument,
                .cap = 8}};
  run.play({"memory"});
  CHECK(run.captures() == Texts{"abcdefgh", "abcdefgh+", "end", "", ""});
}

TEST_CASE("a rule runs for each element of its parent") {
  NEEDS_BPF
  Run run;
  run.rules = {{.when = PHOST_AT_ENTRY,
                .kind = PHOST_CAPTURE_BYTES,
                .address = address_argument,
                .length = number_argument,
                .scale = 16,
                .cap = 256},
               {.when = PHOST_AT_ENTRY,
                .kind = PHOST_CAPTURE_BYTES,
                .address = {PHOST_FROM_FIELD, 8, 0},
                .length = {PHOST_FROM_FIELD, 8, 8},
                .stride = 16,
                .cap = 4}};
  run.play({"nested"});
  CHECK(run.captures().at(0).substr(3 * 16) == "|one|thre+");
}

TEST_CASE("an array of pointers ends at its null") {
  NEEDS_BPF
  Run run;
  run.rules = {{.when = PHOST_AT_ENTRY,
                .kind = PHOST_CAPTURE_POINTERS,
                .address = address_argument,
                .cap = 24},
               {.when = PHOST_AT_ENTRY,
                .kind = PHOST_CAPTURE_STRING,
                .address = {PHOST_FROM_FIELD, 8, 0},
                .stride = 8,
                .cap = 32}};
  run.play({"pointers"});
  CHECK(run.captures().at(0).substr(3 * 8) == "|first||third");
}

TEST_CASE("the first plan whose selectors hold is used") {
  NEEDS_BPF
  Run run;
  const phost_capture_rule rule{.when = PHOST_AT_ENTRY,
                                .kind = PHOST_CAPTURE_BYTES,
                                .address = address_argument,
                                .length = {.value = 2},
                                .cap = 8};
  for (uint64_t value = 500; value >= 16; --value) {
    run.plans.push_back({&native_abi(), {{0xfff, value, 2}}, &rule, 1, SYS_getpgid});
  }
  run.play({"memory"});
  CHECK(run.captures() == Texts{"", "ab", "", "", ""});
}

TEST_CASE("descriptors read as they do in /proc") {
  NEEDS_BPF
  Run run;
  run.rules = {{.when = PHOST_AT_ENTRY,
                .kind = PHOST_CAPTURE_DESCRIPTOR,
                .address = number_argument,
                .cap = 4096}};
  run.play({"descriptors"});
  Texts expected = lines_of(run.scratch.read("out"));
  REQUIRE(expected.size() == 10);
  expected.emplace_back();
  CHECK(run.captures() == expected);
}

TEST_CASE("threads and children are followed, in order of time") {
  NEEDS_BPF
  Run run;
  run.target.inherit = GENERATE(0, 1);
  run.play({"family", "1000"});
  const size_t threads = run.target.inherit != 0 ? 8 : 2;
  const auto entries = run.of(PHOST_EVENT_SYSCALL_ENTRY);
  std::set<int32_t> tids;
  for (const Event* entry : entries) {
    tids.insert(entry->tid);
  }
  CHECK(tids.size() == threads);
  CHECK(entries.size() == threads * 1000);
  CHECK(run.of(PHOST_EVENT_SYSCALL_EXIT).size() == threads * 1000);
  CHECK(std::ranges::is_sorted(entries, {}, &Event::time_ns));
}

TEST_CASE("a full ring counts each call that it loses once") {
  NEEDS_BPF
  Run run;
  run.request.buffer_bytes = 8192;
  run.reads_while_running = false;
  run.play({"family", "1000"});
  CHECK(run.lost() > 0);
  CHECK(run.of(PHOST_EVENT_SYSCALL_ENTRY).size() + run.lost() == 8000);
}

TEST_CASE("the kernel's totals count every call, in buckets that hold their extremes") {
  NEEDS_BPF
  Run run;
  run.request.feeds = PHOST_FEED_TOTALS;
  run.play({"family", "1000"});
  const auto parts = run.of(PHOST_EVENT_SYSCALL_TOTALS);
  REQUIRE(parts.size() == 8);
  for (const Event* part : parts) {
    const auto& totals = part->as<phost_syscall_totals>();
    const std::span buckets(reinterpret_cast<const phost_latency_bucket*>(part->payload.data),
                            part->payload.size / sizeof(phost_latency_bucket));
    uint64_t count = 0;
    for (const phost_latency_bucket& bucket : buckets) {
      count += bucket.count;
    }
    CHECK(totals.count == 1000);
    CHECK(count == 1000);
    CHECK((buckets.front().low_ns <= totals.min_ns && totals.min_ns < buckets.front().high_ns));
    CHECK((buckets.back().low_ns <= totals.max_ns && totals.max_ns < buckets.back().high_ns));
  }
}

TEST_CASE("a stack is copied whole, past pages that were never touched") {
  NEEDS_BPF
  Run run;
  run.request.syscall_stack.needs = PHOST_NEED_REGISTERS | PHOST_NEED_MEMORY;
  run.play({"stack"});
  const phost_stack_sample* stack = run.of(PHOST_EVENT_SYSCALL_ENTRY).at(0)->stack;
  REQUIRE(stack->memory_count == 1);
  CHECK(stack->memory->address <= stack->registers->value[native_abi().stack_pointer]);
  CHECK(as_text(as_span(stack->memory->bytes)).find("far up the stack", 300000) !=
        std::string_view::npos);
}

TEST_CASE("a call that seccomp refuses is seen") {
  NEEDS_BPF
  Run run;
  run.play({"refused"});
  CHECK(run.of(PHOST_EVENT_SYSCALL_ENTRY).at(0)->as<phost_syscall_entry>().arguments[2] == 7);
  CHECK(run.of(PHOST_EVENT_SYSCALL_EXIT).at(0)->as<phost_syscall_exit>().result == -EXDEV);
}

}  // namespace
}  // namespace phost::test
