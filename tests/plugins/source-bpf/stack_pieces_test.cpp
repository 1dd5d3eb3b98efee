// Pieces in orders that the kernel makes only by chance.
#include "stack_pieces.hpp"

#include <phost/cxx/reader.hpp>

#include "support/paths.hpp"
#include "support/test.hpp"

namespace phost::bpf {
namespace {

class Feed {
 public:
  // The first pieces of an event, whose kernel chain is one address.
  void begin(const record& event, uint64_t address) {
    const int32_t owner = owner_of(event.lane, event.tid, event.cpu);
    pieces.add(sent_.emplace_back(Sent{{PIECE_REGISTERS, event.lane, 0, owner}}).header);
    pieces.add(
        sent_.emplace_back(Sent{{PIECE_KERNEL_CHAIN, event.lane, 0, owner, 0, 8}, address}).header);
  }
  uint64_t chain_of(const record& event) {
    const phost_stack_sample& stack = pieces.claim(event, test::native_abi());
    return stack.kernel_chain_count == 1 ? stack.kernel_chain[0] : 0;
  }

  StackPieces pieces;

 private:
  struct Sent {
    piece header;
    uint64_t word;
  };
  std::deque<Sent> sent_;
};

TEST_CASE("samples of two idle processors keep their own stacks") {
  const record first{.lane = LANE_COUNTER, .cpu = 0, .tid = 0};
  const record second{.lane = LANE_COUNTER, .cpu = 1, .tid = 0};
  Feed feed;
  feed.begin(first, 0x1000);
  feed.begin(second, 0x2000);
  CHECK(feed.chain_of(first) == 0x1000);
  CHECK(feed.chain_of(second) == 0x2000);
}

TEST_CASE("pieces wait for their event across batches, but not for ever") {
  constexpr uint64_t second = 1'000'000'000;
  const record slow{.lane = LANE_THREAD, .tid = 1};
  const record lost{.lane = LANE_THREAD, .tid = 2};
  Feed feed;
  feed.begin(slow, 0x1000);
  feed.begin(lost, 0x2000);
  feed.pieces.begin_batch(100 * second, 0);
  // It is the events' time that counts: phost itself may have been stopped.
  feed.pieces.begin_batch(500 * second, 101 * second);
  CHECK(feed.chain_of(slow) == 0x1000);
  feed.pieces.begin_batch(500 * second, 200 * second);
  CHECK(feed.chain_of(lost) == 0);
}

}  // namespace
}  // namespace phost::bpf
