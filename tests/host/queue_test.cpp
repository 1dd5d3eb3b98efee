#include "pipeline/queue.hpp"

#include <phost/cxx/reader.hpp>
#include <random>
#include <thread>

#include "commands/record/off_cpu.hpp"
#include "pipeline/packed_event.hpp"
#include "support/test.hpp"

namespace phost {
namespace {

std::string payload_for(uint64_t index) {
  std::minstd_rand random(index + 1);
  random();
  const size_t length = index % 500 == 0 ? 200'000 : random() % 300;
  std::string payload(length, static_cast<char>('a' + index % 26));
  return payload;
}

class Checker : public Sink {
 public:
  uint64_t seen = 0;
  uint64_t wrong = 0;

  bool consume(const Event& event) override {
    wrong += event.time_ns != seen || as_text(as_span(event.payload)) != payload_for(seen) ? 1 : 0;
    ++seen;
    return true;
  }
};

void produce(Queue& queue, uint64_t count) {
  for (uint64_t i = 0; i < count; ++i) {
    const std::string payload = payload_for(i);
    queue.push({{.kind = PHOST_EVENT_SAMPLE, .time_ns = i, .payload = as_abi(as_bytes(payload))}});
    if (i % 777 == 0) {
      queue.flush(i);
    }
  }
  queue.close();
}

TEST_CASE("what does not fit in memory waits on disk, and the producer does not") {
  Queue queue({.memory = 1, .spill = 1 << 30});
  produce(queue, 20'000);
  Checker checker;
  queue.feed(checker);
  CHECK(checker.seen == 20'000);
  CHECK(checker.wrong == 0);
}

TEST_CASE("past both limits the producer waits, and nothing is dropped") {
  Queue queue({.memory = 1, .spill = GENERATE(0U, 300'000U)});
  std::thread producer([&] { produce(queue, 20'000); });
  Checker checker;
  queue.feed(checker);
  producer.join();
  CHECK(checker.seen == 20'000);
  CHECK(checker.wrong == 0);
}

TEST_CASE("off-CPU recording forgets threads that ended long ago, and not the latest") {
  constexpr int32_t threads = 20'000;
  const auto [tid, waits] = GENERATE(table<int32_t, uint64_t>({{1, 1}, {threads - 4000, 0}}));
  const phost_event_type type{};
  const phost_sample last_switch{.size = sizeof last_switch, .type = &type};
  Checker checker;
  OffCpu sink(checker, type, false);
  for (int32_t ended = 1; ended <= threads; ++ended) {
    sink.consume({{.kind = PHOST_EVENT_GONE, .tid = ended}});
  }
  sink.consume({{.kind = PHOST_EVENT_SAMPLE, .tid = tid, .detail = &last_switch}});
  sink.finish();
  CHECK(checker.seen == threads + waits);
}

TEST_CASE("a copy of an event holds all that the event pointed to") {
  OwnedEvent copy;
  {
    const phost_lost detail{.size = sizeof detail, .count = 5};
    const phost_frame frames[] = {{.address = 1}, {.address = 2}};
    const std::string bytes = "the stack";
    const phost_memory memory[] = {{0x10, as_abi(as_bytes(bytes))},
                                   {0x20, as_abi(as_bytes("another"))}};
    const phost_branch branch{3, 4, 0};
    const phost_stack_sample stack{
        .memory = memory, .branches = &branch, .memory_count = 2, .branch_count = 1};
    copy.assign({{.detail = &detail, .stack = &stack}, frames, {}, PHOST_STACK_COMPLETE});
    CHECK(copy->stack->memory->bytes.data != memory->bytes.data);
  }
  CHECK(copy->as<phost_lost>().count == 5);
  CHECK(copy->frames.back().address == 2);
  CHECK(copy->stack_end == PHOST_STACK_COMPLETE);
  CHECK(copy->stack->registers == nullptr);
  CHECK(copy->stack->branches->to == 4);
  CHECK(as_text(as_span(copy->stack->memory[0].bytes)) == "the stack");
  CHECK(as_text(as_span(copy->stack->memory[1].bytes)) == "another");
}

}  // namespace
}  // namespace phost
