#include <fmt/core.h>

#include <random>

#include "support/test.hpp"
#include "tracepoint-format/tracepoint_format.hpp"

using namespace phost;

namespace {

// Writes down the calls that it gets.
struct Transcript : phost_emitter {
  static std::string& of(phost_emitter* out) { return static_cast<Transcript*>(out)->text; }

  Transcript() : phost_emitter{.size = sizeof(phost_emitter)} {
    key = [](phost_emitter* out, const char* name, uint32_t) {
      of(out) += fmt::format("{}=", name);
    };
    number = [](phost_emitter* out, uint64_t value, uint32_t style) {
      of(out) += style == PHOST_SIGNED     ? fmt::format("{} ", static_cast<int64_t>(value))
                 : style == PHOST_UNSIGNED ? fmt::format("{}u ", value)
                                           : fmt::format("{:#x} ", value);
    };
    bytes = [](phost_emitter* out, const void* data, uint64_t length, uint32_t style) {
      const std::string_view content(static_cast<const char*>(data), length);
      of(out) += fmt::format("{}'{}' ", style == PHOST_BINARY ? "b" : "", content);
    };
    enumeration = [](phost_emitter* out, uint64_t value, const phost_names* names) {
      const std::span all(names->names, names->count);
      of(out) += fmt::format("<{}> ", std::ranges::find(all, value, &phost_name::value)->text);
    };
    flags = [](phost_emitter* out, uint64_t bits, const phost_names* names) {
      for (const phost_name& name : std::span(names->names, names->count)) {
        of(out) += (bits & name.mask) == name.value ? fmt::format("<{}>", name.text) : "";
      }
      of(out) += ' ';
    };
    begin = [](phost_emitter* out, uint32_t, const char*) { of(out) += "[ "; };
    end = [](phost_emitter* out) { of(out) += "] "; };
  }

  std::string text;
};

std::string format_with(const std::string& print) {
  return R"(name: example
ID: 258
format:
	field:unsigned short common_type;	offset:0;	size:2;	signed:0;
	field:unsigned char common_flags;	offset:2;	size:1;	signed:0;
	field:unsigned char common_preempt_count;	offset:3;	size:1;	signed:0;
	field:int common_pid;	offset:4;	size:4;	signed:1;

	field:int __syscall_nr;	offset:8;	size:4;	signed:1;
	field:char comm[4];	offset:12;	size:4;	signed:0;
	field:int dfd;	offset:16;	size:8;	signed:0;
	field:void * where;	offset:24;	size:8;	signed:0;
	field:unsigned int mode;	offset:32;	size:4;	signed:0;
	field:short state;	offset:36;	size:2;	signed:1;
	field:u8 mac[2];	offset:38;	size:2;	signed:0;
	field:u16 ports[2];	offset:40;	size:4;	signed:0;
	field:__data_loc char[] path;	offset:44;	size:4;	signed:0;
	field:__rel_loc char[] near;	offset:48;	size:4;	signed:0;

print fmt: )" +
         print + "\n";
}

constexpr const char* usual_print =
    R"("%s: %s %s %s", REC->comm, __get_str(path), REC->mode ? __print_flags(REC->mode & 7, "|", )"
    R"({ 1, "R" }, { (1 << 1), "W" }, { 4, "X" }) : "NONE", )"
    R"(__print_symbolic(REC->state, { -1, "DEAD" }, { 2, "UP" }))";

std::string payload(bool big_endian, uint32_t mode = 5, int16_t state = -1) {
  std::string bytes;
  const auto put = [&](uint64_t value, int width) {
    for (int i = 0; i < width; ++i) {
      bytes += static_cast<char>(value >> 8 * (big_endian ? width - 1 - i : i));
    }
  };
  put(258, 2);
  bytes += std::string(10, '\0') + "cats";
  put(0xffffff9c, 8);
  put(0x1234, 8);
  put(mode, 4);
  put(state, 2);
  bytes += "ab";
  put(80, 2);
  put(443, 2);
  put(3 << 16 | 52, 4);
  put(2 << 16 | 3, 4);
  return bytes + std::string("/a\0n\0", 5);
}

struct Printed {
  std::string fields;
  std::string text;
};

Printed print(const std::string& print_format, const std::string& bytes, bool big_endian = false) {
  const tracepoint::Format format(format_with(print_format), {.big_endian = big_endian});
  phost_event_type type{};
  format.describe(type);
  Transcript fields;
  Transcript text;
  type.print_fields(&type, as_abi(as_bytes(bytes)), &fields);
  type.print_text(&type, as_abi(as_bytes(bytes)), &text);
  return {fields.text, text.text};
}

}  // namespace

TEST_CASE("a payload prints the same in either byte order") {
  const bool big_endian = GENERATE(false, true);
  const Printed printed = print(usual_print, payload(big_endian), big_endian);
  CHECK(printed.fields ==
        "comm='cats' dfd=-100 where=0x1234 mode=<R><X> state=<DEAD> mac=b'ab' ports=[ 80u 443u ] "
        "path='/a' near='n' ");
  CHECK(print(usual_print, payload(big_endian, 5, 2), big_endian).text == "'cats: /a R|X UP' ");
}

TEST_CASE("no flags have their own name, and a value without a name is a number") {
  CHECK_THAT(print(usual_print, payload(false, 0, 7)).fields,
             Catch::Contains("mode=<NONE> state=7 "));
}

TEST_CASE("fields outside the payload are left out") {
  CHECK(print(usual_print, payload(false).substr(0, 30)).fields == "comm='cats' dfd=-100 ");
  CHECK_THAT(print(usual_print, payload(false).substr(0, 53)).fields, Catch::EndsWith("443u ] "));
}

TEST_CASE("a print fmt that cannot be run safely gives the plain fields") {
  const char* unsafe = GENERATE(R"("%d", 1 / REC->mode)", R"("%d", REC->dfd % 0)",
                                R"("%d", REC->ports[REC->where])", R"("%d", REC->ports[99999999])",
                                R"("%s", __print_hex(REC->mac, REC->dfd))", R"("%d", ( ( ;)");
  CAPTURE(unsafe);
  CHECK_THAT(print(unsafe, payload(false, 0)).text, Catch::Contains(" path=/a"));
}

TEST_CASE("a print fmt that crashes the parser gives the plain fields") {
  CHECK_THAT(print(R"("%d", )" + std::string(120'000, '('), payload(false)).text,
             Catch::Contains(" path=/a"));
}

TEST_CASE("damaged payloads are printed within their bounds") {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string bytes = payload(false);
    for (int i = 0; i < 8; ++i) {
      bytes[2 + random() % (bytes.size() - 2)] = static_cast<char>(random());
    }
    bytes.resize(random() % (bytes.size() + 1));
    const Printed printed = print(usual_print, bytes);
    REQUIRE(printed.fields.size() < 400);
    REQUIRE(printed.text.size() < 400);
  }
}

TEST_CASE("text that is no format is refused") {
  CHECK_THROWS_WITH(tracepoint::Format("name: x\nID: y\n"), Catch::Contains("malformed"));
  CHECK_THROWS_WITH(tracepoint::Format(std::string(1 << 20, '(')), Catch::Contains("longer than"));
}
