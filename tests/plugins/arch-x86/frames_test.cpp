#include <fmt/core.h>
#include <phost/draft/frame_model.h>

#include <phost/cxx/arch.hpp>
#include <phost/cxx/plugin.hpp>
#include <random>

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

constexpr uint32_t returned = PHOST_SITE_RETURN;

const phost_abi& abi_of(int bits) {
  return *abi_of_machine(host(), bits == 64 ? "x86_64" : "i686");
}

struct Site : phost_code_site {
  Site(std::string bytes, uint64_t at, uint32_t site_flags)
      : phost_code_site{sizeof(phost_code_site), site_flags, at, PHOST_NO_POSITION, copy},
        code(std::move(bytes)) {}

  static uint32_t copy(const phost_code_site* site, uint64_t from, uint8_t* to, uint32_t length) {
    const std::string& code = static_cast<const Site*>(site)->code;
    return from < code.size() ? code.copy(reinterpret_cast<char*>(to), length, from) : 0;
  }

  std::string code;
};

// The site is the label `here`, and the entry point is `entry` if there is one.
Site assemble(int bits, const std::string& source, uint32_t flags) {
  const Scratch scratch;
  scratch.write("code.s", ".fill 16, 1, 0xcc\n" + source + "\n.fill 16, 1, 0xcc\n");
  const std::vector<std::string> labels =
      lines_of(scratch.output(fmt::format("llvm-mc -filetype=obj -triple={} code.s -o code.o && "
                                          "llvm-objcopy -O binary -j .text code.o code && "
                                          "llvm-nm -r code.o | grep -E ' (here|entry)$'",
                                          bits == 64 ? "x86_64" : "i386")));
  Site site(scratch.read("code"), std::stoul(labels.at(0), nullptr, 16), flags);
  if (labels.size() > 1) {
    site.entry = std::stoul(labels[1], nullptr, 16);
  }
  return site;
}

// Such as "r7+24 pc@-8 r3@-16": the CFA, the program counter and the saved registers.
std::string describe(void (*ask)(const phost_code_site*, phost_frame_rule*), const Site& site) {
  auto rule = sized<phost_frame_rule>();
  ask(&site, &rule);
  if (rule.kind != PHOST_RULE_CALLED && rule.kind != PHOST_RULE_SIGNAL) {
    return std::array{"unknown", "", "", "outermost", "switched"}.at(rule.kind);
  }
  std::string text = fmt::format("r{}{:+} pc{}{}", rule.cfa_register, rule.cfa_offset,
                                 rule.pc_in_register != 0 ? "=r" : "@", rule.pc);
  if (rule.kind == PHOST_RULE_SIGNAL) {
    return "signal " + text;
  }
  for (int number = 0; number < PHOST_MAX_REGISTERS; ++number) {
    if ((rule.saved >> number & 1) != 0) {
      text += fmt::format(" r{}@{}", number, rule.offsets[number]);
    }
  }
  return text;
}

struct Case {
  int bits;
  uint32_t flags;
  std::string source;
  std::string expected;
};

}  // namespace

TEST_CASE("rules are inferred from instructions") {
  const Case test = GENERATE(values<Case>({
      {64, 0, "here: push %rbp; mov %rsp, %rbp; and $-32, %rsp; leave; ret", "r7+8 pc@-8"},
      {64, returned, "call *%rax; here: add $8, %rsp; pop %rbx; pop %r12; ret",
       "r7+32 pc@-8 r3@-24 r12@-16"},
      {64, returned, "call *%rax; here: lea -8(%rbp), %rsp; pop %rbx; pop %rbp; ret",
       "r6+16 pc@-8 r3@-24 r6@-16"},
      {64, 0, "here: mov 16(%rsp), %rbp; add $24, %rsp; ret", "r7+32 pc@-8 r6@-16"},
      // The path with no call is the one to trust.
      {64, 0, "here: jz 1f; call *%rax; pop %rax; pop %rax; ret; 1: pop %rax; ret", "r7+16 pc@-8"},
      // It does not return, and the next function is not its epilogue.
      {64, returned, "push %rbx; sub $16, %rsp; call *%rax; here: xor %eax, %eax; ret",
       "r7+32 pc@-8 r3@-16"},
      {64, returned, "push %rbx; call *%rax; here: push %rax; call *%rax; pop %rax; ret",
       "r7+16 pc@-8 r3@-16"},
      {64, returned, "push %rbp; mov %rsp, %rbp; sub %rax, %rsp; call *%rax; here: ud2",
       "r6+16 pc@-8 r6@-16"},
      {64, 0, "pop %rdx; syscall; here: push %rdx; ret", "r7+0 pc=r1"},
      {64, 0, "here: jmp *64(%rip)", "r7+8 pc@-8"},
      {64, 0, "here: push 64(%rip); jmp *64(%rip)", "r7+16 pc@-8"},
      {64, 0, "mov (%rdi), %rsp; here: jmp *%rax", "unknown"},
      {64, 0, "push %rbx; call .+99; nop; here: pop %rbx; jmp *%rax", "r7+16 pc@-8 r3@-16"},
      {64, 0, "here:\n.rept 9\njz 1f; .fill 500, 1, 0x90; 1:\n.endr\nmov %rbx, %rsp; pop %rbx; ret",
       "r3+16 pc@-8 r3@-16"},
      {32, 0, "here: call 1f; 1: pop %eax; pop %esi; ret", "r4+8 pc@-4 r6@-8"},
  }));
  INFO(test.source);
  CHECK(describe(abi_of(test.bits).frames->infer, assemble(test.bits, test.source, test.flags)) ==
        test.expected);
}

TEST_CASE("trampolines and outermost frames are known on sight") {
  const std::string clone = "syscall; test %eax, %eax; jnz 1f; call *%r9; here: ";
  const Case test = GENERATE_COPY(values<Case>({
      {64, returned, "here: mov $15, %rax; syscall", "signal r7+0 pc@168"},
      {64, 0, "mov $15, %eax; syscall; here:", "signal r7+0 pc@168"},
      {64, returned, "mov $15, %eax; syscall; here:", "unknown"},
      {32, returned, "here: pop %eax; mov $119, %eax; int $0x80", "signal r4+0 pc@60"},
      {32, 0, "pop %eax; mov $119, %eax; int $0x80; here:", "signal r4+0 pc@56"},
      {32, returned, "here: mov $173, %eax; int $0x80", "signal r4+0 pc@216"},
      {64, returned, "entry: jmp 1f; int3; 1: call *%rax; here: jmp *%rax", "outermost"},
      {64, 0, "entry: call 1f; nop; 1: push %rax; here: ret", "unknown"},
      {64, 0, "entry: nop; here: ret", "unknown"},
      {64, PHOST_SITE_EH_FRAME, "entry: here: endbr64; call *%rax; hlt", "outermost"},
      {64, returned, clone + "mov $60, %eax; syscall; 1: ret", "outermost"},
      {64, returned, clone + "mov $39, %eax; syscall; 1: ret", "unknown"},
      {64, 0, "syscall; jnz 1f; here: call *%r9; mov $60, %eax; syscall; 1: ret", "outermost"},
      {64, 0, "syscall; here: jnz 1f; call *%r9; mov $60, %eax; syscall; 1: ret", "unknown"},
      {64, returned, "call *%r9; here: mov $60, %eax; syscall", "unknown"},
      {64, returned, "1: nop; here: call 1b; nop", "outermost"},
      {64, returned, "1: nop; call 1b; here: nop", "outermost"},
      {64, 0, "here: push %rbp; mov %rsp, %rbp; pushf; sub $112, %rsp", "signal r7+8 pc@-8"},
      {64, 0, "sub $16, %rsp; and $-16, %rsp; call *%rax; nop; here: nop", "switched"},
      {64, returned, "mov 56(%r14), %rsp; push %rax; call *%r12; here: pop %rax; jmp .+999",
       "outermost"},
      {64, returned, "mov 56(%r14), %rsp; call *%r12; here: nop; pop %rax; jmp .+999", "outermost"},
      {64, returned, "mov 56(%rbx), %rsp; call .+999; here: call .+999; ret", "outermost"},
      {64, returned,
       "mov %rdi, %rax; mov %rsi, %rbx; sub $40, %rsp; and $-16, %rsp; call .+999; here: nop",
       "outermost"},
      {64, returned, "mov 56(%rdx), %rbx; mov %rbx, %rsp; call *%rdi; here: nop", "switched"},
      {64, 0, "mov 56(%r14), %rsp; here: push %rax; call *%r12", "switched"},
      {64, 0, "here: mov 56(%r14), %rsp; push %rax; call *%r12", "unknown"},
      {64, returned, "sub $64, %rsp; and $-16, %rsp; call *%rax; here: nop", "switched"},
      {64, returned, "and $-16, %rsp; sub $64, %rsp; call *%rax; here: nop", "unknown"},
      {64, returned, "mov -8(%rbp), %rsp; call *%rdi; here: nop", "unknown"},
  }));
  INFO(test.source);
  CHECK(describe(abi_of(test.bits).frames->recognize,
                 assemble(test.bits, test.source, test.flags)) == test.expected);
}

TEST_CASE("every form of call is recognized") {
  const auto follows_call = [](const std::string& instruction) {
    const Site site = assemble(64, instruction + "; here:", returned);
    return abi_of(64).frames->follows_call(&site) != 0;
  };
  for (const std::string operand :
       {"here", "*%r11", "*8(%rax)", "*8(%rsp)", "*64(%rip)", "*4096(%r12,%rax,8)"}) {
    INFO(operand);
    CHECK(follows_call("call " + operand));
  }
  CHECK_FALSE(follows_call("jmp *%rax"));
  CHECK_FALSE(follows_call("call *%rax; nop"));
}

TEST_CASE("random bytes give sound rules or none") {
  std::mt19937 random(11);
  int known = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string bytes(256, 0);
    std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
    Site site(bytes, random() % 300, random() % 2);
    site.entry = random() % 256;
    const phost_frame_model& model = *abi_of(round % 2 == 0 ? 64 : 32).frames;
    for (const auto ask : {model.recognize, model.infer}) {
      auto rule = sized<phost_frame_rule>();
      ask(&site, &rule);
      REQUIRE(rule.cfa_register < 16);
      REQUIRE(rule.cfa_offset >= 0);
      REQUIRE((rule.saved & rule.kept) == 0);
      known += rule.kind != PHOST_RULE_UNKNOWN ? 1 : 0;
    }
  }
  CHECK(known > 0);
}

TEST_CASE("registers are read from perf's slots") {
  std::vector<uint64_t> slots(17);
  std::iota(slots.begin(), slots.end(), uint64_t{1} << 32);
  const auto read = [&](int bits, size_t count, phost_registers& out) {
    return abi_of(bits).read_registers(PHOST_REGISTERS_PERF,
                                       {reinterpret_cast<const uint8_t*>(slots.data()), count * 8},
                                       abi_of(64).perf_register_mask, &out);
  };
  phost_registers registers{};
  REQUIRE(read(64, 17, registers) == 1);
  CHECK(registers.valid == 0xffff);
  CHECK(registers.pc == slots[8]);
  CHECK(registers.value[abi_of(64).stack_pointer] == slots[7]);
  CHECK(registers.value[15] == slots[16]);
  REQUIRE(read(32, 17, registers) == 1);
  CHECK(registers.valid == 0xff);
  CHECK(registers.value[abi_of(32).frames->frame_pointer] == 6);
  CHECK(read(64, 8, registers) == 0);
}

}  // namespace phost::test
