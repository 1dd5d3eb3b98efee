#include <phost/cxx/arch.hpp>
#include <phost/cxx/reader.hpp>

#include "support/assembly.hpp"
#include "support/paths.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

const phost_abi& abi() { return *abi_of_machine(host(), "aarch64"); }

const Assembly& code() {
  static const Assembly assembly("aarch64", R"(
    .arch armv8.5-a
    begin start
      .cfi_undefined x30
      bl signer
    in_start: brk 0
    finish
    begin signer  // its record is at the bottom of its frame, as GCC has it
      paciasp
      .cfi_negate_ra_state
      stp x29, x30, [sp, -32]!
      .cfi_def_cfa_offset 32
      .cfi_offset x29, -32
      .cfi_offset x30, -24
      mov x29, sp
      blr x1
    in_signer: brk 0
    finish
    begin leaf
      ret
    finish

    // The rest has no CFI.
      nop
    sigreturn: mov x8, 139
      svc 0
      nop
    resolver: stp x16, x30, [sp, -16]!
    in_resolver: adrp x16, leaf
      ldr x17, [x16, 8]
      br x17
    stub: adrp x16, leaf
      ldr x17, [x16, 16]
      add x16, x16, 16
    end_of_stub: br x17
    bare: paciasp
    before_push: stp x29, x30, [sp, -16]!
    after_push: add x0, x0, 1
      mov x29, sp
    with_record: bl leaf
    after_call: ldp x29, x30, [sp], 16
    after_pop: cbz x0, 1f
      b 1f
      brk 0
    1: autiasp
      ret
  )");
  return assembly;
}

enum : uint32_t { fp = 29, lr = 30, sp = 31 };
constexpr uint64_t record = Assembly::sp;

uint64_t signed_address(const std::string& label) { return code()[label] | 0x005a'0000'0000'0000; }

// A thread at a label in a function that `signer` has called, and that has pushed some words.
Snapshot called_by_signer(const std::string& label, const std::vector<uint64_t>& pushed = {}) {
  Snapshot snapshot = code().at(abi(), label, {0, signed_address("in_start"), 0, 0});
  snapshot.add_words(record - pushed.size() * 8, pushed);
  snapshot.set(sp, record - pushed.size() * 8);
  snapshot.set(fp, record);
  snapshot.set(lr, signed_address("in_signer"));
  return snapshot;
}

Stack whole_from(const std::string& label, const std::string& marks) {
  return {{code()[label], code()["in_signer"], code()["in_start"]}, marks, PHOST_STACK_COMPLETE};
}

TEST_CASE("registers are read in full, or by perf_event's mask") {
  std::vector<uint64_t> words(33);
  words[0] = 1;
  words[1] = 2;
  words[sp] = 3;
  words[32] = 4;
  const phost_bytes bytes{reinterpret_cast<const uint8_t*>(words.data()), words.size() * 8};
  phost_registers out{};
  REQUIRE(abi().read_registers(PHOST_REGISTERS_PRSTATUS, bytes, 0, &out) == 1);
  CHECK(std::vector{out.value[sp], out.pc, out.valid} == std::vector<uint64_t>{3, 4, UINT32_MAX});
  // What perf asks for with --call-graph fp, and the program counter.
  REQUIRE(abi().read_registers(PHOST_REGISTERS_PERF, bytes, uint64_t{5} << lr, &out) == 1);
  CHECK(std::vector{out.value[lr], out.pc, out.valid} == std::vector<uint64_t>{1, 2, 1 << lr});
}

TEST_CASE("a leaf's caller is in the link register, and signatures are taken off") {
  Snapshot snapshot = called_by_signer("leaf");
  CHECK(Unwinder("dwarf").unwind(snapshot) == whole_from("leaf", "!rr"));
  // The kernel's walk of the records skips that caller.
  snapshot.chain = {code()["leaf"], signed_address("in_start")};
  CHECK(Unwinder("fp").unwind(snapshot) == whole_from("leaf", "!rr"));
}

TEST_CASE("code without CFI skips no caller at any of its instructions") {
  const Unwinder unwinder("dwarf");
  const std::vector pushed{record, signed_address("in_signer")};
  for (const char* label :
       {"resolver", "stub", "end_of_stub", "bare", "before_push", "after_pop"}) {
    CHECK(unwinder.unwind(called_by_signer(label)) == whole_from(label, "!?r"));
  }
  for (const char* label : {"in_resolver", "after_push"}) {
    CHECK(unwinder.unwind(called_by_signer(label, pushed)) == whole_from(label, "!?r"));
  }
  for (const char* label : {"with_record", "after_call"}) {
    Snapshot snapshot = called_by_signer(label, pushed);
    snapshot.set(fp, record - 16);
    snapshot.set(lr, code()["after_call"]);
    CHECK(unwinder.unwind(snapshot) == whole_from(label, "!?r"));
  }
}

TEST_CASE("a signal frame restores the link register of an interrupted leaf") {
  constexpr size_t x0 = 39;
  std::vector<uint64_t> frame(x0 + 33);
  frame[x0 + fp] = frame[x0 + sp] = record;
  frame[x0 + lr] = code()["in_signer"];
  frame[x0 + 32] = code()["leaf"];
  Snapshot snapshot = called_by_signer("leaf", frame);
  snapshot.set(lr, code()["sigreturn"]);
  Stack expected = whole_from("leaf", "!!!rr");
  expected.addresses.insert(expected.addresses.begin(), {code()["leaf"], code()["sigreturn"]});
  CHECK(Unwinder("dwarf").unwind(snapshot) == expected);
}

TEST_CASE("a PLT stub leads to its GOT entry") {
  // As GNU ld wrote the one for gai_strerror in Debian's ping, here behind a landing pad.
  constexpr uint8_t stub[] = {0x5f, 0x24, 0x03, 0xd5, 0xf0, 0,    0,    0xd0, 0x11, 0x06,
                              0x40, 0xf9, 0x10, 0x22, 0,    0x91, 0x20, 0x02, 0x1f, 0xd6};
  for (const uint32_t skipped : {0, 4}) {
    uint64_t slot = 0;
    const uint32_t length = sizeof stub - skipped;
    CHECK(abi().read_plt_stub({stub + skipped, length}, 0x20cc + skipped, 0, &slot) == length);
    CHECK(slot == 0x20008);
  }
}

}  // namespace
}  // namespace phost::test
