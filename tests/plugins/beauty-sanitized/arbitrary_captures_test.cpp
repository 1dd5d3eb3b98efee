// Every decoder, fed arbitrary arguments and arbitrary, truncated or absent captures.
#include <linux/netlink.h>
#include <sys/socket.h>

#include <map>
#include <phost/cxx/arch.hpp>
#include <random>

#include "language/decoder_set.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"
#include "values/emitter.hpp"

using namespace phost;

namespace {

// Reads all that it is given, so that the sanitizer sees it, and keeps count of containers.
struct Witness : Emitter<Witness> {
  void read(std::string_view text) { copy.assign(text); }
  void on_key(Name name) { read(name.text); }
  void on_number(uint64_t /*value*/, uint32_t /*style*/) { ++values; }
  void on_bytes(std::string_view data, uint32_t /*style*/, bool /*cut*/) { read(data); }
  void on_enumeration(uint64_t /*value*/, const phost_names& names) {
    read(names.count != 0 ? names.names[names.count - 1].text : "");
  }
  void on_flags(uint64_t bits, const phost_names& names) { on_enumeration(bits, names); }
  void on_word(Name name) { read(name.text); }
  void on_begin(uint32_t /*container*/, std::string_view /*name*/) { ++depth; }
  void on_end() { balanced = --depth >= 0 && balanced; }
  void on_truncated() {}
  void on_remark(std::string_view text) { read(text); }

  std::string copy;
  uint64_t values = 0;
  int depth = 0;
  bool balanced = true;
};

// Invents each capture when it is first asked for, in an allocation of exactly its size.
class ArbitraryCall : public phost_call {
 public:
  ArbitraryCall(const phost_abi& its_abi, std::mt19937_64& random)
      : phost_call{sizeof(phost_call), 0, &its_abi}, random_(random) {
    for (uint64_t& argument : arguments) {
      argument = beauty::low_bytes(number(), abi->word_size);
    }
    result = static_cast<int64_t>(number());
    flags = random() % 8 == 0 ? random() % 4 : uint32_t{PHOST_CALL_RETURNED};
    captured = [](const phost_call* call, uint32_t when, uint32_t kind, uint64_t address) {
      return static_cast<const ArbitraryCall*>(call)->capture(when, kind, address);
    };
  }

 private:
  // Mostly small, since that is what selects families, types and usable lengths.
  uint64_t number() const {
    constexpr uint64_t ranges[] = {2, 4, 18, 32, 64, 300, 1 << 16, ~uint64_t{0}};
    const uint64_t value = random_() % ranges[random_() % std::size(ranges)];
    return random_() % 16 == 0 ? ~value : value;
  }

  const phost_capture* capture(uint32_t when, uint32_t kind, uint64_t address) const {
    const auto [entry, is_new] = captures_.try_emplace({when, kind, address});
    std::vector<uint8_t>& bytes = entry->second;
    if (is_new && random_() % 8 != 0) {
      const auto length = static_cast<uint32_t>(random_() % (random_() % 3 == 0 ? 24 : 640));
      bytes.resize(sizeof(phost_capture) + length);
      const phost_capture header = {address, length, 0, 0, static_cast<uint8_t>(random_() % 2)};
      std::memcpy(bytes.data(), &header, sizeof header);
      for (size_t at = sizeof header, width = 0; at < bytes.size(); at += width) {
        width = at % 8 == 0 ? 2U << random_() % 3 : 8 - at % 8 == 4 ? 4 : 2;
        const uint64_t value = number();
        std::memcpy(&bytes[at], &value, std::min(width, bytes.size() - at));
      }
      const phost_socket route = {.family = AF_NETLINK, .protocol = NETLINK_ROUTE};
      if (kind == PHOST_CAPTURE_SOCKET && length >= sizeof route) {
        std::memcpy(&bytes[sizeof header], &route, sizeof route);
      }
    }
    return bytes.empty() ? nullptr : reinterpret_cast<const phost_capture*>(bytes.data());
  }

  std::mt19937_64& random_;
  mutable std::map<std::tuple<uint32_t, uint32_t, uint64_t>, std::vector<uint8_t>> captures_;
};

const std::string& declarations() {
  static const std::string text =
      test::Scratch().output(R"(cat "$SOURCE"/plugins/beauty/syscalls/*.decl)");
  return text;
}

std::vector<phost_abi> every_abi() {
  std::vector<phost_abi> abis;
  find_abi(test::host(), [&](const phost_abi& abi) {
    abis.push_back(abi);
    return false;
  });
  return abis;
}

}  // namespace

TEST_CASE("no capture makes a decoder misbehave") {
  const auto [limit, unabbreviated] =
      GENERATE(table<uint32_t, uint32_t>({{32, 0}, {0, 0}, {~0U, 1}}));
  std::mt19937_64 random(limit);
  for (const phost_abi& abi : every_abi()) {
    const beauty::DecoderSet set(declarations(),
                                 {sizeof(phost_decoder_options), limit, unabbreviated, 0, &abi});
    Witness witness;
    for (const phost_decoder* decoder : set.decoders()) {
      // Those that follow more pointers have more paths to reach.
      for (uint32_t round = 0; round < 4 + 4 * decoder->rule_count; ++round) {
        const ArbitraryCall call(abi, random);
        witness.traits = round % 2 == 0 ? PHOST_EMITS_C : 0;
        for (uint32_t index = 0; index <= PHOST_RESULT; ++index) {
          if (index == PHOST_RESULT ? decoder->prints_result != 0
                                    : decoder->names[index] != nullptr) {
            decoder->print(decoder, &call, index, &witness);
          }
        }
      }
      INFO(abi.name << ' ' << decoder->syscall);
      REQUIRE((witness.balanced && witness.depth == 0));
    }
    CHECK(witness.values > set.decoders().size());
  }
}

TEST_CASE("a wrong declaration is refused with its place") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"call read(fd: nonsense)", "read: there is no type \"nonsense\""},
      {"call read(buf: in(buffer, $length))", "there is no value \"length\""},
      {"call read(buf: if($buf & NO_SUCH_BIT, int))", "the tables lack NO_SUCH_BIT"},
      {"call read(buf: in(buffer", "expected"},
      {"call read(fd: fd) %fast", "expected a class"},
      {"struct other = {a: int}\ncall read(buf: in(other))", "no layout for other"},
  }));
  const phost_decoder_options options = {sizeof options, 32, 0, 0, &test::native_abi()};
  CHECK_THROWS_WITH(beauty::DecoderSet(text, options), Catch::Contains(cause));
}
