#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <map>
#include <phost/cxx/address_space.hpp>
#include <phost/cxx/source.hpp>

#include "model/processes.hpp"
#include "pipeline/packed_event.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"
#include "target/target.hpp"
#include "values/captures.hpp"

namespace phost::test {
namespace {

using Catch::Contains;
using Texts = std::vector<std::string>;

struct Wish {
  std::vector<phost_capture_rule> rules;
  uint32_t syscall = SYS_getpgid;
  uint32_t feeds = PHOST_FEED_SYSCALLS;
  uint32_t stack_needs = 0;
  bool inherit = true;
};

const phost_source& source() { return require<phost_source>(host(), PHOST_SOURCE_ID, "ptrace"); }

// The events of a workload that must exit with `status`, until nothing is left to trace.
std::vector<OwnedEvent> trace(const Wish& wish, const Texts& words, int status = 0) {
  Target launcher;
  launcher.prepare(words, STDERR_FILENO);
  phost_target target = launcher.get();
  target.inherit = wish.inherit ? 1 : 0;
  const phost_syscall_plan plan{
      &native_abi(), {}, wish.rules.data(), static_cast<uint32_t>(wish.rules.size()), wish.syscall};
  const phost_source_request request{.size = sizeof request,
                                     .feeds = wish.feeds,
                                     .abi = &native_abi(),
                                     .target = &target,
                                     .plans = &plan,
                                     .plan_count = 1,
                                     .syscall_stack = {wish.stack_needs}};
  void* instance = nullptr;
  auto info = sized<phost_source_info>();
  check(source().open, &host(), &request, &instance, &info);
  launcher.workload()->release();
  std::vector<OwnedEvent> events;
  for (auto batch = sized<phost_batch>(); batch.finished == 0;) {
    const uint64_t horizon_ns = batch.horizon_ns;
    check(source().read, instance, 10, &batch);
    for (const phost_event* event : std::span(batch.events, batch.count)) {
      REQUIRE(event->time_ns >= horizon_ns);
      events.emplace_back().assign({*event});
    }
  }
  source().close(instance);
  REQUIRE(launcher.workload()->reap() == status);
  return events;
}

Texts scene(const Scratch& scratch, Texts words) {
  words.insert(words.begin(), {build_path("tests/plugins/source-bpf/bpf-subject"), scratch.path()});
  return words;
}

std::vector<OwnedEvent> only(uint32_t kind, std::vector<OwnedEvent> events) {
  std::erase_if(events, [kind](const OwnedEvent& event) { return event->kind != kind; });
  return events;
}

// For each call, what the last rule captured: each in brackets, and with "+" if it was cut.
Texts captured(const Scratch& scratch, const char* name, const Wish& wish) {
  Texts calls;
  for (const OwnedEvent& entry :
       only(PHOST_EVENT_SYSCALL_ENTRY, trace(wish, scene(scratch, {name})))) {
    calls.emplace_back();
    for (size_t at = 0, index = 0; at < entry->payload.size; ++index) {
      const auto& capture = *reinterpret_cast<const phost_capture*>(entry->payload.data + at);
      if (index + 1 >= wish.rules.size()) {
        calls.back().append("[").append(as_text(content_of(capture)));
        calls.back().append(capture.flags == PHOST_CAPTURE_CUT ? "]+" : "]");
      }
      at += sizeof capture + (capture.length + 7) / 8 * 8;
    }
  }
  return calls;
}

constexpr phost_operand second{PHOST_FROM_ARGUMENT, 0, 1};
constexpr phost_operand third{PHOST_FROM_ARGUMENT, 0, 2};

constexpr phost_capture_rule rule(uint8_t kind, phost_operand address, uint32_t cap,
                                  phost_operand length = {}, uint16_t scale = 0) {
  return {PHOST_AT_ENTRY, kind, 0, 0, address, length, scale, 0, 0, 0, cap};
}

TEST_CASE("rules copy up to their caps, their terminators and a mapping's edge") {
  const Scratch scratch;
  CHECK(captured(scratch, "memory", {{rule(PHOST_CAPTURE_BYTES, second, 8, third)}}) ==
        Texts{"[abc]", "[abcdefgh]+", std::string("[end\0]+", 7), "", ""});
  CHECK(captured(scratch, "memory", {{rule(PHOST_CAPTURE_STRING, second, 8)}}) ==
        Texts{"[abcdefgh]", "[abcdefgh]+", "[end]", "", ""});

  phost_capture_rule each =
      rule(PHOST_CAPTURE_BYTES, {PHOST_FROM_FIELD, 8, 0}, 4, {PHOST_FROM_FIELD, 8, 8});
  each.stride = 16;
  CHECK(captured(scratch, "nested", {{rule(PHOST_CAPTURE_BYTES, second, 99, third, 16), each}}) ==
        Texts{"[one][thre]+"});
  each.kind = PHOST_CAPTURE_STRING;
  each.stride = 8;
  const phost_capture_rule pointers = rule(PHOST_CAPTURE_POINTERS, second, 24);
  CHECK(captured(scratch, "pointers", {{pointers, each}}) == Texts{"[firs]+[][thir]+"});
  each.max_elements = 1;
  CHECK(captured(scratch, "pointers", {{pointers, each}}) == Texts{"[firs]+"});
}

TEST_CASE("descriptors are what the program itself reads in /proc") {
  const Scratch scratch;
  const Texts seen = captured(scratch, "descriptors", {{rule(PHOST_CAPTURE_DESCRIPTOR, third, 0)}});
  Texts expected = lines_of(scratch.read("out"));
  REQUIRE(expected.size() == 10);
  for (std::string& link : expected) {
    link.insert(0, "[").append("]");
  }
  expected.emplace_back();
  CHECK(seen == expected);
}

TEST_CASE("threads are followed, and child processes if they are to be") {
  const bool inherit = GENERATE(false, true);
  std::map<int32_t, int> calls;
  for (const OwnedEvent& exit :
       only(PHOST_EVENT_SYSCALL_EXIT,
            trace({.inherit = inherit}, scene(Scratch(), {"family", "100"})))) {
    calls[exit->tid] += exit->as<phost_syscall_exit>().result > 0 ? 1 : 0;
  }
  CHECK(calls.size() == (inherit ? 8 : 2));
  CHECK(std::ranges::all_of(calls, [](const auto& thread) { return thread.second == 100; }));
}

TEST_CASE("calls that are not wanted do not stop the workload") {
  SKIP_UNLESS(prctl(PR_GET_SECCOMP) == 0, "no filter is used under another");
  const Scratch scratch;
  trace({}, {"bash", "-c",
             R"(for _ in {1..5000}; do : >/dev/null; done
                              awk '/^voluntary/ { print $2 }' /proc/$$/status >)" +
                 scratch.path("n")});
  CHECK(std::stoi(scratch.read("n")) < 5000);
}

TEST_CASE("a call that the program's own filter refuses is still seen") {
  const auto exits = only(PHOST_EVENT_SYSCALL_EXIT, trace({}, scene(Scratch(), {"refused"})));
  REQUIRE(exits.size() == 1);
  CHECK(exits[0]->as<phost_syscall_exit>().result == -EXDEV);
}

TEST_CASE("a stack is whole, and the mappings before it place its program counter") {
  Processes model(false);
  int stacks = 0;
  for (const OwnedEvent& event : trace({.feeds = PHOST_FEED_SYSCALLS | PHOST_FEED_MAPPINGS,
                                        .stack_needs = PHOST_NEED_REGISTERS | PHOST_NEED_MEMORY},
                                       scene(Scratch(), {"stack"}))) {
    model.apply(*event);
    if (event->stack != nullptr) {
      ++stacks;
      const phost_frame top = frame_at(model.space(*event), event->stack->registers->pc, 0);
      REQUIRE(top.object != nullptr);
      CHECK_THAT(top.object->path, Contains("/libc."));
      CHECK(as_text(as_span(event->stack->memory->bytes)).rfind("far up the stack") - 300000 <
            9999);
    }
  }
  CHECK(stacks == 1);
}

TEST_CASE("a signal is reported and passed on") {
  const auto events = trace({.feeds = PHOST_FEED_SIGNALS | PHOST_FEED_STATUS},
                            {"sh", "-c", "kill -USR1 $$"}, 128 + SIGUSR1);
  REQUIRE(events.size() == 2);
  CHECK(events[0]->as<phost_signal>().number == SIGUSR1);
  CHECK(events[0]->as<phost_signal>().sender_pid == events[0]->pid);
  CHECK(WTERMSIG(events[1]->as<phost_status_change>().wait_status) == SIGUSR1);
  CHECK(events[1]->as<phost_status_change>().last == 1);
}

TEST_CASE("an ordinary user can trace") {
  // The plugins are loaded first, since that user may not be able to read them.
  native_abi();
  source();
  const pid_t child = fork();
  if (child == 0) {
    constexpr uid_t nobody = 65534;
    if (geteuid() == 0 && (setgid(nobody) != 0 || setuid(nobody) != 0)) {
      _exit(2);
    }
    prctl(PR_SET_DUMPABLE, 1);
    try {
      const auto entries =
          only(PHOST_EVENT_SYSCALL_ENTRY,
               trace({{rule(PHOST_CAPTURE_STRING, {PHOST_FROM_ARGUMENT}, 99)}, SYS_chdir},
                     {"/bin/sh", "-c", "cd /usr/bin"}));
      _exit(as_text(as_span(entries.at(0)->payload)).ends_with("/usr/bin") ? 0 : 1);
    } catch (...) {
      _exit(3);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace
}  // namespace phost::test
