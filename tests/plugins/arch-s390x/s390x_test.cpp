#include <numeric>
#include <phost/cxx/arch.hpp>
#include <phost/cxx/reader.hpp>

#include "support/assembly.hpp"
#include "support/paths.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

const phost_abi& abi() { return *abi_of_machine(host(), "s390x"); }

const Assembly& code() {
  static const Assembly assembly("s390x", R"(
    begin start
      .cfi_undefined %r14
      brasl %r14, sized
    in_start: .word 0
    finish
    begin sized  # calls alloca, so its frame goes by r11
      stmg %r11, %r15, 88(%r15)
      .cfi_offset %r11, -72
      .cfi_offset %r14, -48
      .cfi_offset %r15, -40
      aghi %r15, -160
      lgr %r11, %r15
      .cfi_def_cfa %r11, 320
      aghi %r15, -16
      basr %r14, %r1
    in_sized: nopr %r7
    not_after_call: br %r14
    finish
    begin leaf
      ldgr %f0, %r15
      .cfi_register %r15, %f0
      ldgr %f2, %r14
      .cfi_register %r14, %f2
      ldgr %f1, %r11
      .cfi_register %r11, %f1
    in_leaf: br %r14
    finish
    begin plain_leaf
      br %r14
    finish
    begin sigreturn  # with the vdso's CFI, which takes them for functions
      svc 119
      .word 0
    finish
    begin rt_sigreturn
      svc 173
      .word 0
    finish
    stub: larl %r1, stub
    in_stub: lg %r1, 0(%r1)
    end_of_stub: br %r1
    bare: stmg %r11, %r15, 88(%r15)
    after_saving: lay %r15, -160(%r15)
    in_bare: brasl %r14, leaf
    after_call: j 1f
      .word 0
    1: lg %r4, 272(%r15)
      lmg %r11, %r15, 248(%r15)
    unknown: br %r4
  )");
  return assembly;
}

enum : uint32_t { r11 = 11, r14 = 14, r15 = 15, f0 = 16, f2 = 17, f1 = 20 };
constexpr uint64_t frame_pointer = Assembly::sp + 16;

// A thread at a label in a function that `sized` has called.
Snapshot called_by_sized(const std::string& label) {
  std::vector<uint64_t> stack(2 + 20 + 20);
  stack[2 + 20 + r14] = code()["in_start"];
  stack[2 + 20 + r15] = frame_pointer + 160;
  Snapshot snapshot = code().at(abi(), label, stack);
  snapshot.set(r11, frame_pointer);
  snapshot.set(r14, code()["in_sized"]);
  return snapshot;
}

Stack whole_from(const std::string& label, const std::string& marks = "!rr") {
  return {{code()[label], code()["in_sized"], code()["in_start"]}, marks, PHOST_STACK_COMPLETE};
}

TEST_CASE("perf_event's registers get their DWARF numbers") {
  std::vector<uint64_t> words(34);
  std::iota(words.begin(), words.end(), 100);
  const phost_bytes bytes{reinterpret_cast<const uint8_t*>(words.data()), words.size() * 8};
  phost_registers out{};
  REQUIRE(abi().read_registers(PHOST_REGISTERS_PERF, bytes, abi().perf_register_mask, &out) == 1);
  CHECK(out.pc == 133);
  CHECK(out.valid == UINT32_MAX);
  CHECK(std::vector{out.value[r15], out.value[f0], out.value[f1], out.value[f2], out.value[31]} ==
        std::vector<uint64_t>{115, 116, 117, 118, 131});
  CHECK(abi().read_registers(PHOST_REGISTERS_PERF, bytes, 0xffff, &out) == 0);
}

TEST_CASE("the kernel's own registers are big-endian, and follow the PSW") {
  const auto [form, psw] = GENERATE(
      table<uint32_t, uint64_t>({{PHOST_REGISTERS_PRSTATUS, 0}, {PHOST_REGISTERS_PT_REGS, 1}}));
  std::vector<uint8_t> bytes(abi().pt_regs->byte_size);
  for (size_t slot = 0; slot < bytes.size() / 8; ++slot) {
    bytes[slot * 8 + 7] = slot;
  }
  phost_registers out{};
  REQUIRE(abi().read_registers(form, as_abi(bytes), 0, &out) == 1);
  CHECK(out.pc == psw + 1);
  CHECK(out.value[r15] == psw + 2 + r15);
  CHECK(out.valid == UINT16_MAX);
  CHECK(abi().read_registers(form, {bytes.data(), 100}, 0, &out) == 0);
}

TEST_CASE("a leaf's callers are found through the floating-point registers") {
  Snapshot snapshot = called_by_sized("in_leaf");
  SECTION("that hold what it has overwritten") {
    snapshot.set(f0, Assembly::sp);
    snapshot.set(f1, frame_pointer);
    snapshot.set(f2, code()["in_sized"]);
    snapshot.set(r11, 7);
    snapshot.set(r14, 7);
    CHECK(Unwinder("dwarf").unwind(snapshot) == whole_from("in_leaf"));
  }
  SECTION("or without them, if it has overwritten nothing yet") {
    CHECK(Unwinder("dwarf").unwind(snapshot) == whole_from("in_leaf"));
  }
  SECTION("and are not invented if it has") {
    snapshot.set(r14, code()["not_after_call"]);
    CHECK(Unwinder("dwarf").unwind(snapshot) ==
          Stack{{code()["in_leaf"]}, "!", PHOST_STACK_BAD_FRAME});
  }
}

TEST_CASE("both kinds of signal frame restore the interrupted registers") {
  const auto [trampoline, psw_slot] =
      GENERATE(table<std::string, size_t>({{"sigreturn", 22}, {"rt_sigreturn", 42}}));
  constexpr size_t general = 2;
  constexpr size_t floating = general + 16 + 8 + 1;
  std::vector<uint64_t> frame(psw_slot + floating + 16);
  frame[psw_slot + 1] = code()["in_leaf"];
  frame[psw_slot + general + r15] = frame[psw_slot + floating] = Assembly::sp;
  frame[psw_slot + floating + 1] = frame_pointer;
  frame[psw_slot + floating + 2] = code()["in_sized"];

  Snapshot snapshot = called_by_sized("plain_leaf");
  snapshot.add_words(Assembly::sp - 0x1000, frame);
  snapshot.set(r15, Assembly::sp - 0x1000);
  snapshot.set(r14, code()[trampoline]);
  snapshot.set(r11, 7);
  Stack expected = whole_from("in_leaf", "!!!rr");
  expected.addresses.insert(expected.addresses.begin(), {code()["plain_leaf"], code()[trampoline]});
  CHECK(Unwinder("dwarf").unwind(snapshot) == expected);
}

TEST_CASE("code without CFI is unwound from its instructions") {
  const Unwinder unwinder("dwarf");
  for (const char* label : {"stub", "in_stub", "end_of_stub", "bare", "after_saving"}) {
    CHECK(unwinder.unwind(called_by_sized(label)) == whole_from(label, "!?r"));
  }
  for (const char* label : {"in_bare", "after_call"}) {
    Snapshot snapshot = called_by_sized(label);
    std::vector<uint64_t> stack(2 * 20 + 2 + 2 * 20);
    stack[20 + r11] = frame_pointer + 160;
    stack[20 + r14] = code()["in_sized"];
    stack[20 + 2 + 20 + r14] = code()["in_start"];
    stack[20 + 2 + 20 + r15] = frame_pointer + 320;
    snapshot.memory.clear();
    snapshot.add_words(Assembly::sp, stack);
    snapshot.set(r11, 7);
    snapshot.set(r14, code()["after_call"]);
    CHECK(unwinder.unwind(snapshot) == whole_from(label, "!?r"));
  }
  CHECK(unwinder.unwind(called_by_sized("unknown")) ==
        Stack{{code()["unknown"]}, "!", PHOST_STACK_NO_UNWIND_INFO});
}

TEST_CASE("a PLT stub leads to its GOT entry") {
  // As GNU ld wrote the one for setsockopt in Debian's ping.
  constexpr uint8_t stub[] = {0xc0, 0x10, 0,    0,    0x7f, 0xb8, 0xe3, 0x10, 0x10, 0,
                              0,    0x04, 0x07, 0xf1, 0x0d, 0x10, 0xe3, 0x10, 0x10, 0x0c};
  uint64_t slot = 1;
  CHECK(abi().read_plt_stub(as_abi(stub), 0x2090, 0, &slot) == 32);
  CHECK(slot == 0x12000);
  abi().read_plt_stub({stub + 6, sizeof stub - 6}, 0x2096, 0, &slot);
  CHECK(slot == 0);
}

}  // namespace
}  // namespace phost::test
