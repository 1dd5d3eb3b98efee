// The text buffer, the escapes, and the writers of values.
#include <fmt/core.h>

#include <functional>
#include <random>

#include "support/shell.hpp"
#include "support/test.hpp"
#include "text/escape.hpp"
#include "values/field_printer.hpp"

namespace phost::test {
namespace {

using namespace std::string_view_literals;

std::string written(const std::function<void(TextBuffer&)>& write) {
  TextBuffer out;
  write(out);
  return std::string(out.view());
}

std::string fields(Syntax syntax, const std::function<void(phost_emitter*)>& emit) {
  return written([&](TextBuffer& out) { FieldPrinter({syntax}).put(out, emit); });
}

// Often bytes that start or continue a UTF-8 character, or that a syntax gives a meaning.
std::string random_bytes(std::mt19937_64& random) {
  constexpr std::string_view likely = "\xc2\x9b\xe2\x80\xae\xed\xa0\xf0\x9f\xf4\x90\"\\\x1b\0u7"sv;
  std::string bytes(random() % 12, '\0');
  for (char& byte : bytes) {
    byte = random() % 4 != 0 ? likely[random() % likely.size()] : static_cast<char>(random());
  }
  return bytes;
}

TEST_CASE("numbers are written as fmt writes them") {
  std::mt19937_64 random(1);
  TextBuffer out;
  std::string expected;
  for (int i = 0; i < 2000; ++i) {
    const uint64_t value = i == 0 ? uint64_t{1} << 63 : random() >> (i % 64);
    const size_t width = 1 + random() % 24;
    out.put_decimal(value);
    out.put_signed(static_cast<int64_t>(value));
    out.put_hex(value, width);
    out.put_octal(value);
    out.put_padded(value, width);
    out.put_fixed(value, 3, width);
    expected +=
        fmt::format("{0}{1}{0:0{2}x}{0:o}{0:{2}}{3:>{2}}", value, static_cast<int64_t>(value),
                    width, fmt::format("{}.{:03}", value / 1000, value % 1000));
  }
  CHECK(out.view() == expected);
}

TEST_CASE("each syntax escapes in its own way") {
  const auto [bytes, perf, strace, json] =
      GENERATE(table<std::string_view, std::string, std::string, std::string>({
          {"a\"\\\n\t", R"("a\"\\\n\t")", R"("a\"\\\n\t")", R"("a\"\\\n\t")"},
          {"\x1b[m\x7f\v", R"("\x1b[m\x7f\x0b")", R"("\33[m\177\v")", R"("\u001b[m\u007f\u000b")"},
          {"\0a\0001"sv, R"("\0a\x001")", R"("\0a\0001")", R"("\u0000a\u00001")"},
          {"é\xff", R"("é\xff")", R"("\303\251\377")", R"("é\udcff")"},
          {"\xc2\x9b", R"("\xc2\x9b")", R"("\302\233")", R"("\u009b")"},
      }));
  const std::string_view input = bytes;
  CHECK(written([&](TextBuffer& out) { put_quoted(out, input); }) == perf);
  CHECK(written([&](TextBuffer& out) { put_strace_quoted(out, input); }) == strace);
  CHECK(written([&](TextBuffer& out) { put_json_string(out, input); }) == json);
}

TEST_CASE("Python gets every byte back from JSON") {
  SKIP_UNLESS(have_program("python3"), "python3 is the reference");
  std::mt19937_64 random(2);
  TextBuffer json;
  std::string all;
  for (int i = 0; i < 5000; ++i) {
    const std::string bytes = random_bytes(random);
    put_json_string(json, bytes);
    json.put('\n');
    all += bytes;
  }
  const Scratch scratch;
  scratch.write("json", std::string(json.view()));
  scratch.output(R"(jq empty json; python3 -X utf8 -c '
import json, os, sys
for line in open("json", "rb"): sys.stdout.buffer.write(os.fsencode(json.loads(line.decode())))
' >bytes)");
  CHECK((scratch.read("bytes") == all));
}

constexpr phost_name open_names[] = {{0, 3, "O_RDONLY", 2},
                                     {1, 3, "O_WRONLY", 2},
                                     {0x30, 0x30, "O_SYNC", 2},
                                     {0x10, 0x10, "O_DSYNC", 2}};
constexpr phost_names open_flags{open_names, "O_???", 4};

TEST_CASE("one set of values serves all three syntaxes") {
  const auto emit = [](phost_emitter* out) {
    const auto numbers = [out](const char* key, uint32_t container, const char* name, int count) {
      out->key(out, key, 0);
      out->begin(out, container, name);
      for (int i = 1; i <= count; ++i) {
        out->number(out, i, PHOST_SIGNED);
      }
      out->end(out);
    };
    out->key(out, "s", 0);
    out->begin(out, PHOST_STRUCT, nullptr);
    out->key(out, "st_mode", 3);
    out->begin(out, PHOST_OR, nullptr);
    out->word(out, "S_IFREG", 2);
    out->number(out, 0644, PHOST_OCTAL);
    out->end(out);
    out->truncated(out);
    out->end(out);
    out->key(out, "f", 0);
    out->flags(out, 0x130, &open_flags);
    out->key(out, "e", 0);
    out->enumeration(out, 9, &open_flags);
    out->key(out, "p", 0);
    out->number(out, 0x10, PHOST_UNREADABLE);
    numbers("m", PHOST_MACRO, "makedev", 2);
    numbers("h", PHOST_MACRO, "htons", 1);
    numbers("n", PHOST_COMPLEMENT, nullptr, 2);
    numbers("c", PHOST_CHANGE, nullptr, 2);
    numbers("r", PHOST_REFERENCE, nullptr, 1);
  };
  CHECK(fields(Syntax::perf, emit) ==
        "s: { mode: IFREG|0644, ... }, f: RDONLY|SYNC|0x100, e: 0x9, p: 0x10, m: makedev(1, 2), "
        "h: htons(1), n: ~[1 2], c: 1 => 2, r: [1]");
  CHECK(fields(Syntax::strace, emit) ==
        "s={st_mode=S_IFREG|0644, ...}, f=O_RDONLY|O_SYNC|0x100, e=0x9 /* O_??? */, p=0x10, "
        "m=makedev(1, 2), h=htons(1), n=~[1 2], c=1 => 2, r=[1]");
  CHECK(fields(Syntax::json, emit) ==
        R"("args":{"s":{"st_mode":"S_IFREG|0644"},"f":"O_RDONLY|O_SYNC|0x100","e":9,"p":"0x10",)"
        R"("m":{"makedev":[1,2]},"h":1,"n":{"all_but":[1,2]},"c":{"before":1,"after":2},"r":1},)"
        R"("truncated":["s"],"unreadable":["p"])");
}

void emit_nonsense(phost_emitter* out, std::mt19937_64& random, bool hostile_text) {
  const uint64_t opening = random() % 8 == 0 ? 40 : 0;
  for (uint64_t step = 0, steps = opening + random() % 30; step < steps; ++step) {
    const std::string text = hostile_text ? random_bytes(random) : "x";
    const auto style = static_cast<uint32_t>(random() % 10);
    const std::function<void()> calls[] = {
        [&] { out->begin(out, style, text.c_str()); },
        [&] { out->end(out); },
        [&] { out->key(out, text.c_str(), style); },
        [&] { out->number(out, random(), style); },
        [&] { out->bytes(out, text.data(), text.size(), style % 4 | (style & 4) << 6); },
        [&] { out->enumeration(out, style, style != 0 ? &open_flags : nullptr); },
        [&] { out->flags(out, style, &open_flags); },
        [&] { out->word(out, style != 0 ? text.c_str() : nullptr, style); },
        [&] { out->truncated(out); },
        [&] { out->remark(out, text.c_str()); }};
    calls[step < opening ? 0 : random() % std::size(calls)]();
  }
}

TEST_CASE("no order of calls breaks the syntax or lets a control byte through") {
  std::mt19937_64 random(3);
  std::string json;
  for (int i = 0; i < 3000; ++i) {
    const auto hostile = [&](phost_emitter* out) { emit_nonsense(out, random, true); };
    json += "{" + fields(Syntax::json, hostile) + "}\n";
    const Syntax syntax = i % 2 == 0 ? Syntax::perf : Syntax::strace;
    const std::string text = fields(syntax, hostile);
    REQUIRE(printable(text) == text);
    const std::string plain =
        fields(syntax, [&](phost_emitter* out) { emit_nonsense(out, random, false); });
    for (const char* pair : {"{}", "[]", "()"}) {
      REQUIRE(std::ranges::count(plain, pair[0]) == std::ranges::count(plain, pair[1]));
    }
  }
  const Scratch scratch;
  scratch.write("json", json);
  CHECK(scratch.output("jq -s 'map(.args) | length' json") == "3000\n");
}

}  // namespace
}  // namespace phost::test
