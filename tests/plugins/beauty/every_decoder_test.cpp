// One whole line for each decoder of each ABI, from memory that holds a pattern. After a deliberate
// change, run with UPDATE_EXPECTED=1 and read the difference.
#include <fstream>
#include <iterator>

#include "made_up_call.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost;
using namespace phost::test;

namespace {

// Words count from 1 to 3 over and over, so pointers and lengths are all usable.
std::string pattern(const phost_abi& abi, uint64_t address, uint32_t kind, size_t size) {
  if (kind == PHOST_CAPTURE_STRING || kind == PHOST_CAPTURE_DESCRIPTOR) {
    return kind == PHOST_CAPTURE_STRING ? "text" : "/" + std::to_string(address);
  }
  std::string bytes(kind == PHOST_CAPTURE_POINTERS ? 2 * abi.word_size : size, '\0');
  for (size_t at = 0; at < bytes.size(); at += abi.word_size) {
    bytes[at] = static_cast<char>(at / abi.word_size % 3 + 1);
  }
  return bytes;
}

// Pointers are distinct, a structure's length is ample, and other arguments are small.
std::array<uint64_t, PHOST_MAX_ARGUMENTS> arguments_for(const Variant& variant) {
  std::array<uint64_t, PHOST_MAX_ARGUMENTS> arguments = {1, 2, 1, 2, 1, 2};
  for (const phost_capture_rule& rule : variant.rules) {
    if (rule.address.from == PHOST_FROM_ARGUMENT && rule.kind != PHOST_CAPTURE_DESCRIPTOR) {
      arguments.at(rule.address.value) = 0x10000 * (rule.address.value + 1);
    }
    if (rule.length.from == PHOST_FROM_ARGUMENT && rule.scale <= 1) {
      arguments.at(rule.length.value) =
          rule.cap == 32 || rule.extra != 0 ? 4 : std::min(rule.cap, 128U);
    }
  }
  for (const phost_selector& selector : variant.selectors) {
    arguments.at(selector.argument) = selector.value;
  }
  return arguments;
}

}  // namespace

TEST_CASE("each decoder prints the expected line") {
  const auto [name, syntax] =
      GENERATE(table<std::string, Syntax>({{"x86_64", Syntax::perf}, {"i386", Syntax::strace}}));
  const phost_abi& abi = abi_named(name);
  Catalogs catalogs(host(), {.unabbreviated = syntax == Syntax::perf});
  const Catalog& catalog = catalogs.of(abi);

  std::vector<std::string> lines;
  for (uint32_t number = 0; number < catalog.count(); ++number) {
    const Syscall& syscall = catalog.syscall(number);
    for (const Variant& variant : syscall.variants) {
      INFO(syscall.name);
      REQUIRE(variant.decoded == !syscall.name.empty());
      MadeUpCall call = {abi, number, arguments_for(variant), 2,
                         std::bind_front(pattern, std::cref(abi))};
      // A command that has no case.
      if (syscall.variants.size() > 1 && variant.selectors.empty()) {
        for (const phost_selector& selector : syscall.variants.front().selectors) {
          call.arguments.at(selector.argument) = 0x7f7f;
        }
      }
      if (variant.decoded) {
        CHECK(&syscall.variant_for(call.arguments.data()) == &variant);
        CHECK_THAT(call.line(catalogs, Syntax::json), !Catch::Contains("\"unreadable\""));
        lines.push_back(call.line(catalogs, syntax));
      }
    }
  }

  const std::string path = source_path("tests/plugins/beauty/expected/" + name + ".txt");
  if (getenv("UPDATE_EXPECTED") != nullptr) {
    std::ofstream file(path);
    std::copy(lines.begin(), lines.end(), std::ostream_iterator<std::string>(file, "\n"));
  }
  std::ifstream file(path);
  std::string expected;
  for (const std::string& line : lines) {
    std::getline(file, expected);
    REQUIRE(line == expected);
  }
  CHECK(!std::getline(file, expected));
}

TEST_CASE("the page of syscalls is current") {
  const Outcome outcome = Scratch().run(
      R"(/usr/bin/python3 -B "$SOURCE/scripts/tables/page.py" | diff "$SOURCE/docs/syscalls.md" -)");
  INFO("run scripts/generate-tables\n" << outcome.out << outcome.err);
  CHECK(outcome.status == 0);
}
