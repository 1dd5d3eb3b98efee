#include "plt_stubs.hpp"

#include <optional>
#include <phost/cxx/reader.hpp>

namespace phost::x86 {
namespace {

// An indirect jump through memory.
struct Jump {
  bool from_ebx;
  int32_t displacement;
  uint32_t end;  // of the instruction, in the stub
};

// A stub may begin with endbr, with mold's load of the relocation's index, and with a bnd prefix.
std::optional<Jump> jump_of(Reader code) {
  const auto skip_if = [&](std::string_view opcode, size_t operand_size) {
    const bool found = as_text(code.rest()).starts_with(opcode);
    code.skip(found ? opcode.size() + operand_size : 0);
    return found;
  };
  skip_if("\xf3\x0f\x1e", 1);
  skip_if("\x41\xbb", 4);
  skip_if("\xb9", 4);
  skip_if("\xf2", 0);
  const bool from_ebx = skip_if("\xff\xa3", 0);
  if (!from_ebx && !skip_if("\xff\x25", 0)) {
    return std::nullopt;
  }
  const auto displacement = static_cast<int32_t>(code.u32());
  return Jump{from_ebx, displacement, static_cast<uint32_t>(code.position())};
}

// Stubs are 16 bytes long, or 8 where they bind nothing lazily.
uint32_t read_stub(phost_bytes bytes, std::optional<Jump>& jump) {
  const Reader code(as_span(bytes), {.big_endian = false});
  jump = jump_of(code);
  return jump && (jump->end > 8 || !jump_of(code.at(8))) ? 16 : 8;
}

}  // namespace

uint32_t read_plt_stub_64(phost_bytes code, uint64_t address, uint64_t /*got*/, uint64_t* slot) {
  std::optional<Jump> jump;
  const uint32_t length = read_stub(code, jump);
  *slot = jump && !jump->from_ebx ? address + jump->end + jump->displacement : 0;
  return length;
}

uint32_t read_plt_stub_32(phost_bytes code, uint64_t /*address*/, uint64_t got, uint64_t* slot) {
  std::optional<Jump> jump;
  const uint32_t length = read_stub(code, jump);
  *slot = jump ? static_cast<uint32_t>((jump->from_ebx ? got : 0) + jump->displacement) : 0;
  return length;
}

}  // namespace phost::x86
