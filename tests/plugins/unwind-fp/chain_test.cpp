#include <phost/draft/frame_model.h>

#include <phost/cxx/arch.hpp>

#include "support/assembly.hpp"
#include "support/paths.hpp"
#include "support/stepper.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

constexpr uint64_t sp = Assembly::sp;
constexpr uint32_t rbp = 6;

// What the kernel would give for a request.
Snapshot sample_of(const Stepper& stepper, phost_stack_request request) {
  Snapshot sample = stepper.snapshot();
  const phost_frame_model& model = *sample.abi->frames;
  sample.memory[0].bytes.resize(
      std::min<size_t>(sample.memory[0].bytes.size(), request.memory_limit));
  sample.chain = {sample.registers.pc};
  for (uint64_t fp = sample.registers.value[model.frame_pointer];
       stepper.word_at(fp + model.record_return) != 0 && sample.chain.size() < 100;
       fp = stepper.word_at(fp + model.record_link)) {
    sample.chain.push_back(stepper.word_at(fp + model.record_return));
  }
  return sample;
}

}  // namespace

TEST_CASE("no caller is passed over at any instruction") {
  SKIP_UNLESS(native_abi().name == std::string("x86_64"), "the stepper knows x86 calls only");
  const std::string compiler =
      GENERATE("gcc -O2", "clang -O2", "$GCC32 -O0", "gcc -O2 -s -fno-asynchronous-unwind-tables");
  INFO(compiler);
  const Scratch scratch;
  scratch.output(compiler +
                 " -fno-omit-frame-pointer -DOWN_CODE_ONLY -o program"
                 " $SOURCE/tests/plugins/unwind-dwarf/programs/stepped.c");
  Stepper stepper(scratch.path("program"),
                  compiler.starts_with("$GCC32") ? *native_abi().compat : native_abi());
  const Unwinder unwinder("fp");
  stepper.run_to_breakpoint();
  const uint64_t mains_caller = sample_of(stepper, unwinder.request()).chain.at(1);
  int recovered = 0;
  while (stepper.step()) {
    const Snapshot sample = sample_of(stepper, unwinder.request());
    std::vector<uint64_t> expected = stepper.true_stack();
    expected.push_back(mains_caller);
    std::vector<uint64_t> found = unwinder.unwind(sample).addresses;
    found.resize(expected.size());
    REQUIRE(found == expected);
    recovered += sample.chain.size() < 2 || sample.chain[1] != expected[1] ? 1 : 0;
  }
  CHECK(recovered > 10);
}

TEST_CASE("chains written by hand") {
  static const Assembly code("x86_64", R"(
    begin root; .cfi_undefined rip; call *%rax; in_root: hlt; finish
    begin framed; push %rbp; .cfi_def_cfa rbp, 16; .cfi_offset rbp, -16; call *%rax
    in_framed: call *%rax; later_in_framed: hlt; finish
    begin frameless; .cfi_def_cfa_offset 4096; call *%rax; in_frameless: hlt; finish
    begin clobbers; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16; hlt; finish
  )");
  const Unwinder unwinder("fp");
  const uint64_t root = code["in_root"];
  const uint64_t entry = code["framed"];
  const uint64_t framed = code["in_framed"];
  const uint64_t later = code["later_in_framed"];
  const uint64_t frameless = code["in_frameless"];
  const auto sample = [&](const char* label, uint64_t fp, const std::vector<uint64_t>& stack,
                          const std::vector<uint64_t>& callers) {
    Snapshot snapshot = code.at(*abi_of_machine(host(), "x86_64"), label, stack);
    snapshot.set(rbp, fp);
    snapshot.chain = callers;
    snapshot.chain.insert(snapshot.chain.begin(), code[label]);
    return snapshot;
  };
  const auto of_chain = [&](const std::vector<uint64_t>& chain, uint32_t capacity = 256) {
    Snapshot snapshot = sample("root", 0, {}, {});
    snapshot.registers = {};
    snapshot.chain = chain;
    return unwinder.unwind(snapshot, capacity);
  };

  SECTION("a chain alone") {
    CHECK(of_chain({later, framed, root, framed}) ==
          Stack{{later, framed, root}, "!rr", PHOST_STACK_COMPLETE});
    CHECK(of_chain({later, framed, root}, 2) ==
          Stack{{later, framed}, "!r", PHOST_STACK_MAX_FRAMES});
    CHECK(of_chain({later, framed}) == Stack{{later, framed}, "!r", PHOST_STACK_UNVERIFIED});
    CHECK(of_chain({later, 5, framed, 6}) ==
          Stack{{later, 5, framed}, "!rr", PHOST_STACK_NO_MAPPING});
    CHECK(of_chain(std::vector(127, framed)).end == PHOST_STACK_MAX_FRAMES);
    CHECK(of_chain({}).end == PHOST_STACK_NO_REGISTERS);
  }
  SECTION("a function that keeps no record") {
    CHECK(of_chain({later, frameless, root}) ==
          Stack{{later, frameless, root}, "!r?", PHOST_STACK_UNVERIFIED});
    CHECK(of_chain({later, frameless, code["clobbers"], root}) ==
          Stack{{later, frameless}, "!r", PHOST_STACK_NO_UNWIND_INFO});
    CHECK(unwinder.unwind(sample("in_frameless", sp + 5000, {0}, {root})) ==
          Stack{{frameless, root}, "!?", PHOST_STACK_UNVERIFIED});
  }
  SECTION("a leaf that uses the register for something else") {
    CHECK(unwinder.unwind(sample("clobbers", 0x9000, {sp + 16, framed, 0, root}, {later})) ==
          Stack{{code["clobbers"], framed, root}, "!rr", PHOST_STACK_COMPLETE});
  }
  SECTION("a function's entry, whether or not the kernel adds the caller") {
    const Stack expected = {{entry, framed, framed, root}, "!rrr", PHOST_STACK_COMPLETE};
    const std::vector<uint64_t> stack = {framed, sp + 24, framed, 0, root};
    CHECK(unwinder.unwind(sample("framed", sp + 8, stack, {framed, root})) == expected);
    CHECK(unwinder.unwind(sample("framed", sp + 8, stack, {framed, framed, root})) == expected);
    // The recursion is deeper than the copy.
    CHECK(unwinder.unwind(sample("framed", sp + 8, {framed}, {framed, root})) == expected);
    Snapshot probed = sample("framed", sp + 8, {framed}, {framed, framed, root});
    probed.job_flags = PHOST_JOB_PROBE;
    CHECK(unwinder.unwind(probed) == expected);
  }
}

}  // namespace phost::test
