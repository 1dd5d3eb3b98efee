// Stacks written by hand, over code written by hand, on any machine.
#include <elf.h>
#include <phost/draft/frame_model.h>

#include <phost/cxx/arch.hpp>

#include "support/assembly.hpp"
#include "support/paths.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

constexpr uint64_t sp = Assembly::sp;
constexpr uint32_t rbx = 3;
constexpr uint32_t rbp = 6;

const phost_abi& x86_64() { return *abi_of_machine(host(), "x86_64"); }

const Assembly& x86_code() {
  static const Assembly code("x86_64", R"(
    begin root; .cfi_undefined rip; call *%rax; in_root: hlt; finish
    begin leaf; ret; finish
    begin by_rbx; .cfi_def_cfa rbx, 8; call *%rax; in_by_rbx: hlt; finish
    begin saves_rbx; .cfi_def_cfa_offset 16; .cfi_offset rbx, -16; hlt; finish
    begin framed; .cfi_def_cfa rbp, 16; .cfi_offset rbp, -16; call *%rax; in_framed: hlt; finish
    begin never_returns; .cfi_def_cfa_offset 16; call *%rax; finish
    begin neighbour; ret; finish
    begin in_register; .cfi_def_cfa_offset 0; .cfi_register rip, rbx; hlt; finish
    begin wrong_cfi; pop %rax; ret; finish
    # def_cfa_expression: skip -3
    begin endless; .cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff; hlt; finish
    # def_cfa_expression: rsp; 6 - 2 * 2, negated, made absolute and shifted left by 3;
    #                     1, bra +1, neg; swap, dup, drop, plus
    begin arithmetic
    .cfi_escape 0x0f, 20, 0x77, 0, 0x36, 0x32, 0x32, 0x1e, 0x1c, 0x1f, 0x19, 0x33, 0x24
    .cfi_escape 0x31, 0x28, 1, 0, 0x1f, 0x16, 0x12, 0x13, 0x22
    hlt; finish
    nop
    restorer: mov $15, %rax; syscall; after_sigreturn: hlt
  )");
  return code;
}

}  // namespace

TEST_CASE("x86-64 stacks") {
  const std::string style = GENERATE("libdw", "libunwind");
  INFO(style);
  const Unwinder unwinder("dwarf", style);
  const Assembly& code = x86_code();
  const uint64_t root = code["in_root"];
  const auto at = [&](const char* label, const std::vector<uint64_t>& stack) {
    return code.at(x86_64(), label, stack);
  };

  SECTION("a callee-saved register is restored for a caller that needs it") {
    Snapshot snapshot = at("saves_rbx", {sp + 32, code["in_by_rbx"], 0, 0, root});
    snapshot.set(rbx, 1);
    CHECK(unwinder.unwind(snapshot) ==
          Stack{{code["saves_rbx"], code["in_by_rbx"], root}, "!rr", PHOST_STACK_COMPLETE});
  }
  SECTION("a call that ends a function goes by that function's rule") {
    CHECK(unwinder.unwind(at("leaf", {code["neighbour"], code["in_framed"], root})) ==
          Stack{{code["leaf"], code["neighbour"], root}, "!rr", PHOST_STACK_COMPLETE});
  }
  SECTION("a return address in a register") {
    Snapshot snapshot = at("in_register", {0});
    snapshot.set(rbx, root);
    CHECK(unwinder.unwind(snapshot) ==
          Stack{{code["in_register"], root}, "!r", PHOST_STACK_COMPLETE});
  }
  SECTION("expressions") {
    CHECK(unwinder.unwind(at("arithmetic", {0, root})) ==
          Stack{{code["arithmetic"], root}, "!r", PHOST_STACK_COMPLETE});
    CHECK(unwinder.unwind(at("endless", {0, 0})).addresses.size() == 1);
  }
  SECTION("the code corrects CFI that is wrong") {
    CHECK(unwinder.unwind(at("wrong_cfi", {5, root})) ==
          Stack{{code["wrong_cfi"], root}, "!?", PHOST_STACK_COMPLETE});
  }
  SECTION("what is no return address is no frame") {
    const auto end_after = [&](uint64_t word) {
      const Stack stack = unwinder.unwind(at("leaf", {word, root}));
      CHECK(stack.addresses == std::vector{code["leaf"]});
      return stack.end;
    };
    CHECK(end_after(0) == PHOST_STACK_BAD_FRAME);
    CHECK(end_after(code["saves_rbx"]) == PHOST_STACK_BAD_FRAME);
    CHECK(end_after(0x1234) == PHOST_STACK_NO_MAPPING);
  }
  SECTION("zeros start a coroutine's stack, unless they are a page that could not be copied") {
    const auto end_with_record_at = [&](uint64_t offset, uint64_t link) {
      std::vector<uint64_t> words(1024);
      words[0] = code["in_framed"];
      words[offset / 8] = link;
      Snapshot snapshot = at("leaf", words);
      snapshot.set(rbp, sp + offset);
      return unwinder.unwind(snapshot).end;
    };
    static_assert(sp % 4096 == 0);
    CHECK(end_with_record_at(64, 0) == PHOST_STACK_COMPLETE);
    CHECK(end_with_record_at(64, 5) == PHOST_STACK_BAD_FRAME);
    CHECK(end_with_record_at(4096 + 64, 0) == PHOST_STACK_BAD_FRAME);
  }
  SECTION("a frame that names itself as its caller") {
    Snapshot snapshot = at("in_framed", {sp, code["in_framed"]});
    snapshot.set(rbp, sp);
    CHECK(unwinder.unwind(snapshot).end == PHOST_STACK_BAD_FRAME);
  }
  SECTION("code without a file is left by its frame pointer") {
    const std::string path = GENERATE("", "/no/such/file");
    Snapshot snapshot = at("leaf", {0x5010, 0, sp + 32, 0x5020, 0, root});
    snapshot.map(0x5000, 0x6000, 0x5000, path);
    snapshot.set(rbp, sp + 16);
    CHECK(unwinder.unwind(snapshot) ==
          Stack{{code["leaf"], 0x5010, 0x5020, root}, "!r??", PHOST_STACK_COMPLETE});
    snapshot.set(rbp, 42);
    CHECK(unwinder.unwind(snapshot) ==
          Stack{{code["leaf"], 0x5010},
                "!r",
                path.empty() ? PHOST_STACK_NO_UNWIND_INFO : PHOST_STACK_NO_OBJECT});
  }
  SECTION("a signal frame without CFI leads to another stack") {
    constexpr uint64_t other = sp - 0x10000;
    std::vector<uint64_t> frame(23);
    frame[0] = code["restorer"];
    frame[21] = other;
    frame[22] = code["neighbour"];
    Snapshot snapshot = at("leaf", frame);
    CHECK(unwinder.unwind(snapshot).end == PHOST_STACK_COPY_TOO_SHORT);
    snapshot.add_words(other, {root});
    CHECK(unwinder.unwind(snapshot) ==
          Stack{{code["leaf"], code["restorer"], code["neighbour"], root},
                "!!!r",
                PHOST_STACK_COMPLETE});
    snapshot.registers.pc = code["after_sigreturn"];
    snapshot.set(x86_64().stack_pointer, sp + 8);
    CHECK(unwinder.unwind(snapshot) ==
          Stack{{code["after_sigreturn"], code["neighbour"], root}, "!!r", PHOST_STACK_COMPLETE});
  }
  SECTION("return probes") {
    constexpr uint64_t trampoline = 0x7fff'e000;
    Snapshot snapshot = at("leaf", {trampoline, 0, trampoline});
    snapshot.map(trampoline, trampoline + 4096, 0, "[uprobes]");
    CHECK(unwinder.unwind(snapshot) ==
          Stack{{code["leaf"], trampoline}, "!!", PHOST_STACK_NO_UNWIND_INFO});
    snapshot.replaced_returns = {code["neighbour"], root};
    CHECK(unwinder.unwind(snapshot) ==
          Stack{{code["leaf"], code["neighbour"], root}, "!rr", PHOST_STACK_COMPLETE});
  }
  SECTION("no user state") {
    Snapshot in_exec = at("leaf", {});
    in_exec.memory.clear();
    CHECK(unwinder.unwind(in_exec) == Stack{{code["leaf"]}, "!", PHOST_STACK_NO_REGISTERS});
    CHECK(unwinder.unwind({.abi = &x86_64()}) == Stack{{}, "", PHOST_STACK_NO_REGISTERS});
  }
}

TEST_CASE("a frame model is enough for a big-endian ABI with a biased CFA") {
  constexpr uint32_t r14 = 14;
  constexpr uint32_t f0 = 16;
  const phost_frame_model model = {.size = sizeof model,
                                   .return_column = r14,
                                   .link_register = 1,
                                   .cfa_bias = 160,
                                   .callee_saved = 0xff00'bfc0,
                                   .address_mask = UINT64_MAX,
                                   .frame_pointer = PHOST_NO_REGISTER};
  const phost_abi abi = {.size = sizeof abi,
                         .elf_machine = EM_S390,
                         .word_size = 8,
                         .big_endian = 1,
                         .stack_pointer = 15,
                         .frames = &model};
  const Assembly code("s390x", R"(
    begin root; .cfi_undefined %r14; basr %r14, %r1; in_root: nopr %r0; finish
    begin saves; .cfi_offset %r14, -48; .cfi_offset %r15, -40; .cfi_def_cfa_offset 320
    basr %r14, %r1; in_saves: nopr %r0; finish
    begin leaf; br %r14; finish
    begin floats; .cfi_register %r15, %f0; .cfi_def_cfa_offset 200; br %r14; finish
  )");
  std::vector<uint64_t> stack(40);
  stack[(320 - 48) / 8] = code["in_root"];
  stack[(320 - 40) / 8] = sp + 160;
  const std::string leaf = GENERATE("leaf", "floats");
  Snapshot snapshot = code.at(abi, leaf, stack);
  snapshot.set(r14, code["in_saves"]);
  snapshot.set(f0, sp);
  snapshot.set(abi.stack_pointer, leaf == "leaf" ? sp : sp - 40);
  CHECK(Unwinder("dwarf").unwind(snapshot) ==
        Stack{{code[leaf], code["in_saves"], code["in_root"]}, "!rr", PHOST_STACK_COMPLETE});
}

TEST_CASE("a frame model is enough for signed return addresses and floating frame records") {
  constexpr uint32_t x29 = 29;
  constexpr uint32_t x30 = 30;
  constexpr uint64_t signature = uint64_t{0x5a} << 48;
  const phost_frame_model model = {.size = sizeof model,
                                   .return_column = x30,
                                   .link_register = 1,
                                   .callee_saved = 0x3ff8'0000,
                                   .address_mask = (uint64_t{1} << 48) - 1,
                                   .frame_pointer = x29,
                                   .record_return = 8};
  const phost_abi abi = {.size = sizeof abi,
                         .elf_machine = EM_AARCH64,
                         .word_size = 8,
                         .stack_pointer = 31,
                         .frames = &model};
  const Assembly code("aarch64", R"(
    begin root; .cfi_undefined x30; blr x1; in_root: nop; finish
    begin signs; .cfi_negate_ra_state; .cfi_def_cfa_offset 32; .cfi_offset x29, -32
    .cfi_offset x30, -24; blr x1; in_signs: nop; finish
    blr x1; in_bare: nop
    begin leaf; ret; finish
  )");
  Snapshot snapshot = code.at(abi, "leaf",
                              {sp + 32, code["in_signs"] | signature, 0, 0,  // bare's
                               0, code["in_root"] | signature, 0, 0});
  snapshot.set(x29, sp);
  snapshot.set(x30, code["in_bare"]);
  CHECK(Unwinder("dwarf").unwind(snapshot) ==
        Stack{{code["leaf"], code["in_bare"], code["in_signs"], code["in_root"]},
              "!r?r",
              PHOST_STACK_COMPLETE});
}

TEST_CASE("an unknown style is refused") {
  CHECK_THROWS_WITH(Unwinder("dwarf", "guesswork"), "there is no unwind style 'guesswork'");
}

}  // namespace phost::test
