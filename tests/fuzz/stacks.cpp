// Arbitrary registers and stacks, unwound by the rules of the real C library and vdso.
#include <dlfcn.h>
#include <fuzzer/FuzzedDataProvider.h>

#include <filesystem>

#include "support/snapshot.hpp"
#include "target.hpp"

namespace phost::test {
namespace {

constexpr uint64_t code = 0x10000000;
constexpr uint64_t code_size = 1 << 21;
constexpr uint64_t stacks[] = {0x70000000, 0x60000000};

Snapshot empty_process() {
  Dl_info libc{};
  dladdr(reinterpret_cast<void*>(&std::system), &libc);
  std::filesystem::copy_file(libc.dli_fname, folder().path("libc"));
  Snapshot process{&native_abi()};
  uint64_t start = code;
  for (const char* path : {"/libc", "[vdso]", "[uprobes]", "", "/missing"}) {
    process.map(start, start + code_size, 0, path);
    start += code_size;
  }
  return process;
}

// Mostly addresses of code and of the stacks, since anything else ends the walk.
uint64_t word(FuzzedDataProvider& data) {
  const auto choice = data.ConsumeIntegral<uint8_t>() % 8;
  if (choice < 3) {
    return code + data.ConsumeIntegralInRange<uint64_t>(0, code_size);
  }
  if (choice < 6) {
    return stacks[choice == 5 ? 1 : 0] + 4 * uint64_t{data.ConsumeIntegral<uint8_t>()};
  }
  return choice == 6 ? code + code_size * data.ConsumeIntegralInRange(1, 4) +
                           data.ConsumeIntegral<uint8_t>() * 16UL
                     : data.ConsumeIntegral<uint64_t>();
}

std::vector<uint64_t> words(FuzzedDataProvider& data, size_t most) {
  std::vector<uint64_t> all(data.ConsumeIntegralInRange<size_t>(0, most));
  for (uint64_t& each : all) {
    each = word(data);
  }
  return all;
}

}  // namespace

void fuzz(Bytes input) {
  static const Snapshot process = empty_process();
  static const Unwinder dwarf("dwarf");
  static const Unwinder frame_pointers("fp");
  FuzzedDataProvider data(input.data(), input.size());
  Snapshot snapshot = process;
  const auto capacity = data.ConsumeIntegralInRange<uint32_t>(1, 64);
  snapshot.job_flags = data.ConsumeBool() ? PHOST_JOB_PROBE : 0;
  snapshot.registers.pc = word(data);
  snapshot.set(snapshot.abi->stack_pointer, word(data));
  for (const uint64_t value : words(data, 8)) {
    snapshot.set(data.ConsumeIntegralInRange(0, PHOST_MAX_REGISTERS - 1), value);
  }
  for (const uint64_t stack : stacks) {
    snapshot.add_words(stack, words(data, 128));
  }
  snapshot.chain = words(data, 8);
  snapshot.replaced_returns = words(data, 3);
  for (const Unwinder* unwinder : {&dwarf, &frame_pointers}) {
    const Stack stack = unwinder->unwind(snapshot, capacity);
    expect(stack.end != PHOST_STACK_NONE, "a stack says why it ends");
    expect(stack == unwinder->unwind(snapshot, capacity), "cached rules give the same stack");
  }
}

}  // namespace phost::test
