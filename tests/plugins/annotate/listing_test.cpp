#include <phost/draft/listing.h>

#include <phost/cxx/plugin.hpp>

#include "support/assembly.hpp"
#include "support/paths.hpp"
#include "support/test.hpp"

using namespace phost::test;
using Lines = std::vector<std::string>;

namespace {

// Lists a function with this body, which lies between `before` and `after`. Numbers become N.
Lines listed(const std::string& target, const std::string& body, uint32_t flags = 0,
             std::vector<uint64_t> known = {}) {
  const auto function = [](const std::string& name, const std::string& text) {
    return ".type " + name + ",@function\n" + name + ":\n" + text + "\n.size " + name + ", . - " +
           name + "\n";
  };
  const Assembly code(target, function("before", ".long 0") + function("subject", body) +
                                  function("after", ".long 0"));
  const phost_mapping text = code.at(native_abi(), "subject", {}).mappings.front();
  const uint64_t start = code["subject"] - text.start + text.offset;
  for (uint64_t& offset : known) {
    offset += start;
  }
  Lines lines;
  const phost_listing_request request{sizeof request,
                                      flags,
                                      text.object,
                                      start,
                                      known.data(),
                                      known.size(),
                                      [](void* context, const phost_instruction* instruction) {
                                        std::string line = instruction->text;
                                        if (const size_t at = line.find("0x");
                                            at < line.find('<')) {
                                          line.replace(at, line.find(' ', at) - at, "N");
                                        }
                                        static_cast<Lines*>(context)->push_back(line);
                                      },
                                      &lines};
  const phost::Instance<phost_listing> listing(host(), PHOST_LISTING_ID);
  phost::check(listing->list, listing.get(), &request);
  return lines;
}

}  // namespace

TEST_CASE("the file says which architecture it is, and branches get names") {
  CHECK(listed("x86_64", "push %rbp\n1: call before\njne 1b\njmp *%rax") ==
        Lines{"pushq  %rbp", "callq  N <before>", "jne    N <subject+0x1>", "jmpq   *%rax"});
  CHECK(listed("i386", "mov %esp, %ebp\ncall after", PHOST_LISTING_INTEL_SYNTAX) ==
        Lines{"mov    ebp, esp", "call   N <after>"});
  CHECK(listed("aarch64", "bl after\n1: cbz x0, 1b\n.long 0xffffffff\nret") ==
        Lines{"bl     #N <after>", "cbz    x0, #N <subject+0x4>", "(4 bytes not decoded)", "ret"});
  CHECK(listed("s390x", "brasl %r14, before\n1: jne 1b\n.short 0\nbr %r14") ==
        Lines{"brasl  %r14, N <before>", "jne    N <subject+0x6>", "(2 bytes not decoded)",
              "br     %r14"});
}

TEST_CASE("no instruction is invented after one of unknown length") {
  // 0x06 is no instruction in 64-bit code, and the bytes after it could be its operands.
  const std::string unknown = ".byte 0x06, 0x50, 0x50\n";
  CHECK(listed("x86_64", unknown + "nop\nret", 0, {4}) == Lines{"(4 bytes not decoded)", "retq"});
  CHECK(listed("x86_64", "je 1f\n" + unknown + "1: nop\n" + unknown) ==
        Lines{"je     N <subject+0x5>", "(3 bytes not decoded)", "nop", "(3 bytes not decoded)"});
}
