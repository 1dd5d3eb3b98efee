// One syscall of any ABI with arbitrary captures, printed in every syntax.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <phost/cxx/arch.hpp>

#include "syscalls/call_printer.hpp"
#include "target.hpp"

namespace phost::test {
namespace {

// Mostly small, so that pointers in arguments and in captures often lead to captures.
uint64_t number(FuzzedDataProvider& data) {
  const auto small = data.ConsumeIntegral<uint8_t>();
  return small < 224   ? small % 32
         : small < 248 ? data.ConsumeIntegral<uint32_t>()
                       : data.ConsumeIntegral<uint64_t>();
}

// Each capture is there for several addresses, in both directions and as both kinds of memory.
std::string captures(FuzzedDataProvider& data) {
  std::string all;
  for (uint64_t first = 0; first < 32 && data.remaining_bytes() != 0; first += 4) {
    std::string bytes = data.ConsumeRandomLengthString(1024);
    const auto length = static_cast<uint32_t>(bytes.size());
    bytes.resize((length + 7) & ~7U);
    const auto traits = data.ConsumeIntegral<uint8_t>();
    for (uint8_t kind = PHOST_CAPTURE_BYTES; kind <= PHOST_CAPTURE_SOCKET; ++kind) {
      for (uint8_t i = 0; i < 4 && (traits >> kind & 1) == 0; ++i) {
        const phost_capture header{first + i / 2, length, static_cast<uint8_t>(1 + i % 2), kind,
                                   static_cast<uint8_t>(traits & 1)};
        all.append(reinterpret_cast<const char*>(&header), sizeof header).append(bytes);
      }
    }
  }
  return all;
}

std::vector<const phost_abi*> every_abi() {
  std::vector<const phost_abi*> abis;
  find_abi(host(), [&](const phost_abi& abi) {
    abis.push_back(&abi);
    return false;
  });
  return abis;
}

}  // namespace

void fuzz(Bytes input) {
  static const std::vector<const phost_abi*> abis = every_abi();
  static Catalogs brief(host());
  static Catalogs verbose(host(), {4096, true});
  FuzzedDataProvider data(input.data(), input.size());
  Catalogs& catalogs = data.ConsumeBool() ? verbose : brief;
  uint64_t arguments[6];
  Call call{abis[data.ConsumeIntegralInRange<size_t>(0, abis.size() - 1)],
            data.ConsumeIntegralInRange<uint32_t>(0, 511), arguments};
  const std::vector<Variant>& variants = catalogs.of(*call.abi).syscall(call.number).variants;
  const Variant& variant = variants[data.ConsumeIntegral<uint8_t>() % variants.size()];
  std::ranges::generate(arguments, [&] { return number(data); });
  for (const phost_selector& selector : variant.selectors) {
    arguments[selector.argument] = (arguments[selector.argument] & ~selector.mask) | selector.value;
  }
  call.result = static_cast<int64_t>(number(data));
  const std::string captured = captures(data);
  call.entry_captures = as_bytes(captured);

  for (const Syntax syntax : {Syntax::perf, Syntax::strace, Syntax::json}) {
    TextBuffer line;
    CallPrinter(catalogs, {syntax}).put_call(line, call);
    expect(std::ranges::none_of(line.view(), [](unsigned char byte) { return byte < ' '; }),
           "a call has no control characters");
  }
}

}  // namespace phost::test
