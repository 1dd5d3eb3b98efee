#include "operand.hpp"

namespace phost::beauty {
namespace {

// The kernel reports the length that it wanted, but fills no more than it was offered.
Value value_result_length(uint64_t address, const Context& context) {
  const auto at = [&](uint32_t when) {
    return context.reader(bytes_of(context.captured(when, PHOST_CAPTURE_BYTES, address)));
  };
  Reader offered = at(PHOST_AT_ENTRY);
  Reader wanted = at(PHOST_AT_EXIT);
  const uint32_t before = offered.u32();
  const uint32_t after = wanted.u32();
  return {offered.ok() && wanted.ok() ? std::min(before, after) : before | after, 4};
}

}  // namespace

Value Operand::read(const Value& self, const Context& context) const {
  const phost_call& call = context.call;
  if (indirect) {
    return value_result_length(Operand{from, false, size, offset}.read(self, context).number,
                               context);
  }
  switch (from) {
    case From::self:
      return self;
    case From::length:
      return {self.length};
    case From::constant:
      return {offset};
    case From::argument:
      return {low_bytes(call.arguments[offset], size), size};
    case From::pair: {
      const uint32_t high = call.abi->big_endian != 0 ? 0 : 1;
      return {call.arguments[offset + high] << 32 | call.arguments[offset + 1 - high]};
    }
    case From::result:
      return {low_bytes(call.result, size), size};
    case From::field:
      return context.slice(context.record, offset, size != 0 ? size : ~uint64_t{0});
  }
  return {};
}

}  // namespace phost::beauty
