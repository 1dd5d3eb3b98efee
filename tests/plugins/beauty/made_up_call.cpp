#include "made_up_call.hpp"

#include <phost/cxx/arch.hpp>

#include "support/paths.hpp"

namespace phost::test {
namespace {

// The plainest reading of phost/capture.h.
std::string run_rules(const MadeUpCall& call, const Variant& variant, uint8_t when) {
  const Encoding encoding = {call.abi.big_endian != 0, call.abi.word_size};
  std::string run;
  std::vector<std::vector<std::string>> copied(variant.rules.size());
  for (size_t i = 0; i < variant.rules.size(); ++i) {
    const phost_capture_rule& rule = variant.rules[i];
    const bool late = rule.when == PHOST_AT_ANY_EXIT;
    if (late ? when != PHOST_AT_EXIT
             : rule.when != when || (when == PHOST_AT_EXIT && error_of(call.result) != 0)) {
      continue;
    }
    std::vector<std::string> elements(1);
    if (rule.address.from == PHOST_FROM_FIELD || rule.length.from == PHOST_FROM_FIELD) {
      elements.clear();
      for (const std::string& whole : copied[rule.parent]) {
        const size_t stride = rule.stride != 0 ? rule.stride : whole.size();
        for (size_t at = 0; at + stride <= whole.size(); at += stride) {
          elements.push_back(whole.substr(at, stride));
        }
      }
    }
    for (const std::string& element : elements) {
      const auto value = [&](phost_operand operand) -> uint64_t {
        const size_t width = operand.width != 0 ? operand.width : 8;
        const uint64_t mask = ~uint64_t{0} >> (64 - 8 * width);
        switch (operand.from) {
          case PHOST_FROM_ARGUMENT:
            return call.arguments.at(operand.value) & mask;
          case PHOST_FROM_RESULT:
            return call.result & mask;
          case PHOST_FROM_FIELD:
            return Reader(as_bytes(element), encoding).at(operand.value).number(width);
          default:
            return operand.value;
        }
      };
      const uint64_t address = value(rule.address);
      uint64_t size = rule.cap;
      if (rule.kind == PHOST_CAPTURE_BYTES) {
        size = std::min(size, value(rule.length) * std::max<uint64_t>(rule.scale, 1) + rule.extra);
      }
      const std::string content = address != 0 ? call.memory(address, rule.kind, size) : "";
      if (!content.empty()) {
        const phost_capture header = {address, static_cast<uint32_t>(content.size()), when,
                                      rule.kind};
        run.append(reinterpret_cast<const char*>(&header), sizeof header).append(content);
        run.resize((run.size() + 7) / 8 * 8);
        copied[i].push_back(content);
      }
    }
  }
  return run;
}

}  // namespace

std::string MadeUpCall::line(Catalogs& catalogs, Syntax syntax) const {
  const Variant& variant = catalogs.of(abi).syscall(number).variant_for(arguments.data());
  const std::string entry = run_rules(*this, variant, PHOST_AT_ENTRY);
  const std::string exit = run_rules(*this, variant, PHOST_AT_EXIT);
  TextBuffer out;
  CallPrinter(catalogs, {syntax})
      .put_call(out, {&abi, number, arguments.data(), as_bytes(entry), {}, as_bytes(exit), result});

  // The result's column is the host's business.
  std::string text(out.view());
  if (const size_t equals = text.rfind(" = "); equals != std::string::npos) {
    const size_t end = text.find_last_not_of(' ', equals) + 1;
    text.erase(end, equals - end);
  }
  return text;
}

const phost_abi& abi_named(std::string_view name) {
  return *find_abi(host(), [&](const phost_abi& abi) { return abi.name == name; });
}

}  // namespace phost::test
