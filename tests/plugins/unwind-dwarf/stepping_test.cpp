// Real programs, unwound at every instruction and compared with the calls that they made.
#include <random>

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/stepper.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

bool is_x86_64() { return native_abi().name == std::string("x86_64"); }

std::string build(const Scratch& scratch, const std::string& compiler) {
  scratch.output(compiler + " $SOURCE/tests/plugins/unwind-dwarf/programs/stepped.c -o program");
  return scratch.path("program");
}

}  // namespace

TEST_CASE("both engines give the true stack at every instruction") {
  SKIP_UNLESS(is_x86_64(), "the stepper knows x86 calls only");
  struct Case {
    std::string compiler;
    bool guesses;
  };
  const auto [compiler, guesses] = GENERATE(values<Case>({
      {"gcc -O2", false},
      {"clang -O2 -fno-omit-frame-pointer -no-pie", false},
      {"gcc -O0 -static", true},  // its PLT has no CFI
      {"$GCC32 -O2", true},       // nor have some of its thunks
      {"gcc -O2 -g -gz -fno-asynchronous-unwind-tables", false},
      {"gcc -O2 -fuse-ld=lld", true},
      {"clang -O2 -fuse-ld=mold", true},
      {"gcc -O2 -s -fno-asynchronous-unwind-tables", true},
      {"clang -O2 -s -fno-asynchronous-unwind-tables", true},
      {"$GCC32 -O2 -s -fno-asynchronous-unwind-tables -DOWN_CODE_ONLY", true},
      {"musl-gcc -O2 -s -static", true},
  }));
  INFO(compiler);
  const Scratch scratch;
  const bool narrow = compiler.starts_with("$GCC32");
  Stepper stepper(build(scratch, compiler), narrow ? *native_abi().compat : native_abi());
  const Unwinder libdw("dwarf");
  const Unwinder libunwind("dwarf", "libunwind");
  stepper.run_to_breakpoint();
  const Stack in_main = libdw.unwind(stepper.snapshot());
  REQUIRE(in_main.end == PHOST_STACK_COMPLETE);
  REQUIRE(in_main.addresses.size() >= 3);
  int steps = 0;
  int short_stacks = 0;
  for (; stepper.step(); ++steps) {
    const Stack stack = libdw.unwind(stepper.snapshot());
    Stack expected = {stepper.true_stack(), stack.marks, PHOST_STACK_COMPLETE};
    expected.addresses.insert(expected.addresses.end(), in_main.addresses.begin() + 1,
                              in_main.addresses.end());
    if (!guesses) {
      expected.marks = "!" + std::string(expected.addresses.size() - 1, 'r');
    } else if (stack.end != PHOST_STACK_COMPLETE) {
      // Without CFI, a few instructions of a realigning prologue are beyond inference.
      expected.addresses.resize(stack.addresses.size());
      expected.end = stack.end;
      ++short_stacks;
    }
    REQUIRE(stack == expected);
    REQUIRE(libunwind.unwind(stepper.snapshot()) == stack);
  }
  CHECK(steps > 100);
  CHECK(short_stacks <= (compiler.contains("-s -fno") ? 8 : 0));
}

TEST_CASE("stacks are complete from the dynamic loader's first instruction on") {
  SKIP_UNLESS(is_x86_64(), "the stepper knows x86 calls only");
  const bool narrow = GENERATE(false, true);
  const Scratch scratch;
  Stepper stepper(build(scratch, narrow ? "$GCC32" : "gcc"),
                  narrow ? *native_abi().compat : native_abi());
  const Unwinder libdw("dwarf");
  for (int steps = 0; steps < 1500; ++steps, stepper.step()) {
    const Stack stack = libdw.unwind(stepper.snapshot());
    REQUIRE(stack == Stack{stepper.true_stack(), stack.marks, PHOST_STACK_COMPLETE});
  }
}

TEST_CASE("damaged input ends a stack, and invents no frame") {
  SKIP_UNLESS(is_x86_64(), "the stepper knows x86 calls only");
  const Scratch scratch;
  Stepper stepper(build(scratch, "gcc -O2 -s"), native_abi());
  stepper.run_to_breakpoint();
  while (stepper.true_stack().size() < 4) {
    REQUIRE(stepper.step());
  }
  const Snapshot sound = stepper.snapshot();
  const std::string style = GENERATE("libdw", "libunwind");
  INFO(style);
  const Unwinder unwinder("dwarf", style);
  const Stack whole = unwinder.unwind(sound);
  REQUIRE(whole.end == PHOST_STACK_COMPLETE);
  const auto is_prefix = [&](const Stack& stack) {
    return std::mismatch(stack.addresses.begin(), stack.addresses.end(), whole.addresses.begin(),
                         whole.addresses.end())
               .first == stack.addresses.end();
  };
  std::mt19937_64 random(7);

  SECTION("a copy that is cut short, or filled with zeros") {
    for (size_t size = 0; size < 400; size += 8) {
      for (const bool zeros : {false, true}) {
        Snapshot cut = sound;
        cut.memory[0].bytes.resize(size);
        cut.memory[0].bytes.resize(zeros ? 4096 : size);
        const Stack stack = unwinder.unwind(cut);
        INFO(stack);
        REQUIRE(is_prefix(stack));
        // Zeros that begin within a page are also how a coroutine's stack starts.
        const bool within_page = size != 0 && (cut.memory[0].address + size) % 4096 != 0;
        REQUIRE((stack == whole || (zeros && within_page && stack.end == PHOST_STACK_COMPLETE) ||
                 stack.end == (zeros ? PHOST_STACK_BAD_FRAME : PHOST_STACK_COPY_TOO_SHORT)));
      }
    }
  }

  SECTION("a limit on frames") {
    for (uint32_t capacity = 1; capacity <= whole.addresses.size(); ++capacity) {
      const Stack stack = unwinder.unwind(sound, capacity);
      CHECK(is_prefix(stack));
      CHECK(stack.addresses.size() == capacity);
      CHECK(stack.end ==
            (capacity < whole.addresses.size() ? PHOST_STACK_MAX_FRAMES : PHOST_STACK_COMPLETE));
    }
  }

  SECTION("random registers and stacks") {
    const auto word = [&]() -> uint64_t {
      const phost_mapping& mapping = sound.mappings[random() % sound.mappings.size()];
      const uint64_t choices[] = {mapping.start + random() % (mapping.end - mapping.start),
                                  whole.addresses[random() % whole.addresses.size()],
                                  sound.memory[0].address + random() % 64 * 8, random(), 0};
      return choices[random() % std::size(choices)];
    };
    for (int round = 0; round < 1000; ++round) {
      Snapshot noise = sound;
      std::vector<uint64_t> words(64);
      std::ranges::generate(words, word);
      std::ranges::generate(noise.registers.value, word);
      noise.registers.pc = word();
      noise.memory.clear();
      noise.add_words(sound.memory[0].address, words);
      noise.set(sound.abi->stack_pointer, sound.memory[0].address);
      const Stack stack = unwinder.unwind(noise);
      INFO(stack);
      REQUIRE(stack.end != PHOST_STACK_NONE);
      REQUIRE(stack.end != PHOST_STACK_MAX_FRAMES);
    }
  }

  SECTION("a corrupt file") {
    const std::string image = scratch.read("program");
    const std::vector<std::string> places = lines_of(
        scratch.output(R"(llvm-objdump -h program | awk '/eh_frame/ { print $4; print $3 }')"));
    const size_t cfi = std::stoul(places.at(0), nullptr, 16);
    const size_t cfi_size =
        std::stoul(places.at(1), nullptr, 16) + std::stoul(places.at(3), nullptr, 16);
    int unharmed = 0;
    for (int round = 0; round < 300; ++round) {
      std::string corrupt = image;
      for (int count = 0; count < 8; ++count) {
        const size_t choices[] = {cfi + random() % cfi_size, random() % 1024,
                                  image.size() - 1 - random() % 2048};
        corrupt[choices[round % 3]] = static_cast<char>(random());
      }
      scratch.write("corrupt",
                    round % 50 == 0 ? corrupt.substr(0, random() % image.size()) : corrupt);
      Snapshot snapshot = sound;
      const phost_mapping program = snapshot.mappings[0];
      snapshot.mappings.erase(snapshot.mappings.begin());
      snapshot.map(program.start, program.end, program.offset, scratch.path("corrupt"));
      const Stack stack = Unwinder("dwarf", style).unwind(snapshot);
      INFO("round " << round << ": " << stack);
      REQUIRE(stack.end != PHOST_STACK_NONE);
      for (const uint64_t address : stack.addresses) {
        REQUIRE(std::ranges::count(whole.addresses, address) > 0);
      }
      unharmed += stack.addresses == whole.addresses ? 1 : 0;
    }
    CHECK(unharmed > 150);
    CHECK(unharmed < 300);
  }
}

}  // namespace phost::test
