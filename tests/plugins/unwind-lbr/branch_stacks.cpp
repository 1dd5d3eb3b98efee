// Branch records written as arrays. tests/cli/files has ones that a real program made.
#include <phost/unwinder.h>

#include <numeric>
#include <phost/cxx/arch.hpp>
#include <phost/cxx/plugin.hpp>
#include <span>

#include "support/paths.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

using Addresses = std::vector<uint64_t>;
constexpr uint64_t leaf = 0x9000;
constexpr uint32_t capacity = 4;

struct Stack {
  Addresses addresses;
  size_t guessed;
  uint32_t end;
};

class Unwinder {
 public:
  explicit Unwinder(bool stitch) : instance_(with_stitching(stitch), PHOST_UNWINDER_ID, "lbr") {}

  // `calls` is the true stack, newest first. The record holds the `kept` newest of them.
  Stack unwind(const Addresses& calls, size_t kept = capacity, int32_t tid = 1) {
    std::vector<phost_branch> branches;
    for (size_t i = 0; i < std::min(calls.size(), kept); ++i) {
      branches.push_back({calls[i], calls[i] + 0x100});
    }
    const phost_stack_sample sample{
        .size = sizeof sample,
        .user_chain = &leaf,
        .branches = branches.data(),
        .user_chain_count = has_leaf ? 1U : 0U,
        .branch_count = static_cast<uint32_t>(branches.size()),
        .branch_index = has_index ? static_cast<int64_t>(calls.size() % capacity) : -1,
        .branch_capacity = capacity};
    const auto space = sized<phost_address_space>();
    std::vector<phost_frame> frames(room);
    phost_unwind_job job{.size = sizeof job,
                         .tid = tid,
                         .abi = abi_of_machine(host(), "x86_64"),
                         .space = &space,
                         .sample = &sample,
                         .frames = frames.data(),
                         .capacity = room};
    instance_->unwind(instance_.get(), &job);
    Stack stack{.end = job.end};
    for (const phost_frame& frame : std::span(frames).first(job.count)) {
      CHECK((frame.flags & PHOST_FRAME_RETURN) == 0);
      stack.addresses.push_back(frame.address);
      stack.guessed += (frame.flags & PHOST_FRAME_GUESSED) != 0 ? 1 : 0;
    }
    return stack;
  }

  uint32_t room = 64;
  bool has_leaf = true;
  bool has_index = true;

 private:
  static const phost_host& with_stitching(bool stitch) {
    set_setting("unwind.stitch-lbr", stitch ? "1" : "0");
    return host();
  }

  Instance<phost_unwinder> instance_;
};

TEST_CASE("the sampled address comes first, and then each call") {
  Unwinder unwinder(false);
  const Stack shallow = unwinder.unwind({2, 1});
  CHECK(shallow.addresses == Addresses{leaf, 2, 1});
  CHECK(shallow.end == PHOST_STACK_UNVERIFIED);

  unwinder.unwind({4, 3, 2, 1});
  const Stack deep = unwinder.unwind({6, 5, 4, 3, 2, 1});
  CHECK(deep.addresses == Addresses{leaf, 6, 5, 4, 3});
  CHECK(deep.guessed == 0);
  CHECK(deep.end == PHOST_STACK_BRANCHES_FULL);
}

TEST_CASE("a sample may lack its address, its branches, or room") {
  Unwinder unwinder(false);
  CHECK(unwinder.unwind({}).addresses == Addresses{leaf});
  unwinder.has_leaf = false;
  CHECK(unwinder.unwind({2, 1}).addresses == Addresses{0x102, 2, 1});
  CHECK(unwinder.unwind({}).end == PHOST_STACK_NO_REGISTERS);
  unwinder.room = 2;
  CHECK(unwinder.unwind({3, 2, 1}).end == PHOST_STACK_MAX_FRAMES);
}

TEST_CASE("stitching follows a stack down and up again") {
  Unwinder unwinder(true);
  Addresses calls;
  for (const size_t depth : {2, 4, 7, 10, 13, 12, 14}) {
    calls.resize(depth);
    std::iota(calls.rbegin(), calls.rend(), 1);
    Addresses expected = calls;
    expected.insert(expected.begin(), leaf);
    const Stack stack = unwinder.unwind(calls);
    CHECK(stack.addresses == expected);
    CHECK(stack.guessed == depth - std::min<size_t>(depth, capacity));
  }
  // Returns have emptied most of the record, and a new call has followed.
  CHECK(unwinder.unwind({50, 3, 2, 1}, 2).addresses == Addresses{leaf, 50, 3, 2, 1});
}

TEST_CASE("stitching needs the same call in the same slot of the same thread") {
  Unwinder unwinder(true);
  unwinder.unwind({4, 3, 2, 1});
  const Addresses unstitched{leaf, 7, 6, 5, 4};
  SECTION("all three hold") { CHECK(unwinder.unwind({7, 6, 5, 4, 3, 2, 1}).addresses.size() == 8); }
  SECTION("another thread") {
    CHECK(unwinder.unwind({7, 6, 5, 4, 3, 2, 1}, capacity, 2).addresses == unstitched);
  }
  SECTION("another slot") { CHECK(unwinder.unwind({7, 6, 5, 4, 9, 9}).addresses == unstitched); }
  SECTION("another call") {
    CHECK(unwinder.unwind({7, 6, 5, 8, 3, 2, 1}).addresses == Addresses{leaf, 7, 6, 5, 8});
  }
  SECTION("no slots are known") {
    unwinder.has_index = false;
    CHECK(unwinder.unwind({7, 6, 5, 4, 3, 2, 1}).addresses == unstitched);
  }
}

}  // namespace
}  // namespace phost::test
