// From definitions to the kernel's syntax. Nothing here adds a probe.
#include <phost/draft/probes.h>

#include <map>
#include <phost/cxx/plugin.hpp>
#include <random>
#include <set>

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost;
using namespace phost::test;
using Lines = std::vector<std::string>;

namespace {

class Shop : public Scratch {
 public:
  explicit Shop(const std::string& compile = "gcc -O2 -g") {
    output("cp $SOURCE/tests/plugins/probe/programs/shop.c . && " + compile +
           " -Wl,--build-id shop.c -o shop");
  }

  Lines ask(uint32_t action, const std::string& word, uint32_t flags = 0) const {
    const std::string file = path("shop");
    phost_probe_options options = {.size = sizeof options, .flags = flags};
    (as_kernel ? options.vmlinux : options.object) = file.c_str();
    struct Collector : phost_lines {
      Lines lines;
    } out{};
    out.put = [](phost_lines* self, const char* line) {
      static_cast<Collector*>(self)->lines.emplace_back(line);
    };
    const char* text = word.c_str();
    check(probes_->run, probes_.get(), action, &options, &text, 1, &out);
    return out.lines;
  }
  Lines translate(const std::string& definition) const {
    return ask(PHOST_PROBE_TRANSLATE, definition);
  }

  Error failure(const std::string& definition, uint32_t action = PHOST_PROBE_TRANSLATE) const {
    try {
      ask(action, definition);
    } catch (const Error& error) {
      return error;
    }
    return {PHOST_OK, "it was accepted"};
  }

  Lines perf(const std::string& options) const {
    return lines_of(output(std::string("unshare -m perf probe ") + (as_kernel ? "-k" : "-x") +
                           " $PWD/shop " + options));
  }

  bool as_kernel = false;

 private:
  Instance<phost_probes> probes_{host(), PHOST_PROBES_ID};
};

// perf mounts tracefs, which must not outlast the test.
bool can_run_perf(const Scratch& scratch) {
  return have_program("perf") && scratch.run("unshare -m true").status == 0;
}

}  // namespace

TEST_CASE("an offset is accepted only where objdump has an instruction start") {
  const Shop shop;
  const auto is_accepted = [&](unsigned offset, uint32_t flags) {
    try {
      shop.ask(PHOST_PROBE_ADD, "sell+" + std::to_string(offset), PHOST_PROBE_DRY_RUN | flags);
      return true;
    } catch (const Error& error) {
      CHECK_THAT(error.what(), Catch::Contains("inside an instruction"));
      return false;
    }
  };
  const Lines starts =
      lines_of(shop.output("objdump --disassemble=sell --no-show-raw-insn shop | grep -oE '^ "
                           "+[0-9a-f]+:' | tr -d ' :'"));
  std::set<unsigned> expected;
  for (const std::string& start : starts) {
    expected.insert(std::stoul(start, nullptr, 16) - std::stoul(starts.front(), nullptr, 16));
  }
  REQUIRE(expected.size() > 10);
  for (unsigned offset = 0; offset < 32; ++offset) {
    CAPTURE(offset);
    CHECK(is_accepted(offset, 0) == expected.contains(offset));
    CHECK(is_accepted(offset, PHOST_PROBE_FORCE));
  }
}

TEST_CASE("sites and fetches are the ones that perf finds") {
  Shop shop(GENERATE("gcc -O0 -g", "gcc -O2 -g", "gcc -O2 -gdwarf-4 -no-pie"));
  SKIP_UNLESS(can_run_perf(shop), "needs perf and root");
  for (const std::string definition :
       {"sell", "sell+4", "se*", "twice amount", "sell%return $retval", "sell;printf*",
        "group:event=sell:2 price n=item->next->name:string item->tag.code:string count:u8",
        "shop.c:33 item->id", "%sdt_shop:sold"}) {
    INFO(definition);
    Lines theirs = shop.perf("-D '" + definition + "'");
    if (definition[0] == '%') {
      theirs.at(0) += " arg3=\\-5:s32";  // perf leaves constants out
    }
    CHECK(shop.translate(definition) == theirs);
  }
  CHECK(shop.ask(PHOST_PROBE_VARIABLES, "sell:2") == shop.perf("-V sell:2"));
  CHECK(shop.ask(PHOST_PROBE_FUNCTIONS, "after|se*&!*_*") == shop.perf("-F 'after|se*&!*_*'"));
  const Lines source = shop.ask(PHOST_PROBE_LINES, "sell:2+2");
  CHECK(source == shop.perf("-L sell:2+2"));
  CHECK(source.size() == 3);
}

TEST_CASE("a debug kernel's probes count from _text") {
  Shop shop("gcc -O2 -g -no-pie '-Wl,--defsym=_text=ADDR(.text)'");
  shop.as_kernel = true;
  const std::string line = shop.translate("name=sell:2 path=item->name:string total").at(0);
  const Lines expected = lines_of(shop.output(R"sh(
    at() { nm shop | awk -v name=$1 '$3 == name { print "0x" $1 }'; }
    stop=$(gdb -batch -ex 'info line shop.c:33' shop | grep -om1 '0x[0-9a-f]*' | head -1)
    echo "p:probe/name _text+$((stop - $(at _text))) path=+0(+8(%"
    echo " total=@_text+$(($(at total) - $(at _text))):s64")sh"));
  CHECK_THAT(line, Catch::StartsWith(expected.at(0)) && Catch::EndsWith(expected.at(1)));
  CHECK_THAT(shop.failure("sell", PHOST_PROBE_ADD).what(),
             Catch::Contains("not the running kernel"));
}

TEST_CASE("every inlined call is found, however the DWARF is laid out") {
  const std::string compile = GENERATE(
      "clang -O2 -g", "gcc -O2 -g -flto", "gcc -O2 -g -gsplit-dwarf", "gcc -O2 -g -gz",
      "g++ -O2 -g -xc++",
      "shared() { gcc \"$@\" && cp shop twin && dwz -m $PWD/common shop twin; }; shared -O2 -g");
  INFO(compile);
  const Shop shop(compile);
  CHECK(shop.translate("twice").size() == 2);
  CHECK(shop.translate("twice:1").size() == 2);
  CHECK(shop.translate("adds=shop.c:27") == shop.translate("adds=twice@shop.c:1"));
  CHECK_THAT(shop.failure("twice%return").what(), Catch::Contains("no return"));
}

TEST_CASE("C++ names are matched with their scopes, and bases' members are found") {
  const Shop shop;
  shop.write("a.cpp", R"(
    #define INLINE inline __attribute__((always_inline))
    namespace ns {
    struct Base { long unused, held; };
    struct Box : Base { INLINE long get() const { asm volatile(""); return held; } };
    static INLINE void mark() { asm volatile("nop"); }
    }
    namespace other { static INLINE void mark() { asm volatile("nop"); } }
    long use(ns::Box& box) { ns::mark(); other::mark(); other::mark(); return box.get(); })");
  shop.output("g++ -O1 -g -shared a.cpp -o shop");
  CHECK(shop.translate("ns::mark").size() == 1);
  CHECK(shop.translate("other::mark").size() == 2);
  CHECK(shop.translate("mark").size() == 3);
  CHECK_THAT(shop.translate("ns::Box::get this->held").at(0),
             Catch::Matches(R"(.* held=\+8\(%\w+\):s64)"));
}

TEST_CASE("bad definitions get a cause") {
  const Shop shop;
  const std::pair<const char*, const char*> cases[] = {
      {" \r\n", "empty"},
      {"9lives=sell", "not a C identifier"},
      {"sell:x", "must be a number"},
      {"sell:99999999999", "in range"},
      {"sell:1%return", "exclude each other"},
      {"shop.c", "needs a line"},
      {"sell $retval", "%return"},
      {"sell item->", "expected a member"},
      {"sell item#", "comment"},
      {"sel", "mean sell?"},
      {"sell+4000", "bytes long"},
      {"sell:40", "no code at sell:40"},
      {"0x1", "no code at 0x1"},
      {"other.c:3", "no code of other.c"},
      {"sell@other.c", "not defined in other.c"},
      {"sell cost", "can be read: item count"},
      {"sell price", "nowhere"},
      {"sell%return count", "no such variable"},
      {"sell item->nam", "members are id name tag sizes next unused"},
      {"sell item->tag", "whole structure"},
      {"sell count[1]", "has an index"},
      {"sell count:string", "only a pointer or an array"},
      {"sell a=count a=item", "two arguments"},
      {"%sdt_shop:bought", "it has %sdt_shop:sold"}};
  for (const auto& [definition, text] : cases) {
    INFO(definition);
    const Error error = shop.failure(definition);
    CHECK(error.status() == PHOST_BAD_INPUT);
    CHECK_THAT(error.what() + (" " + error.remedy()), Catch::Contains(text));
  }
  CHECK_THAT(shop.failure("sell" + std::string(5000, ' ')).what(), Catch::Contains("longer than"));
  shop.output("strip -g shop");
  CHECK(shop.translate("sell").size() == 1);
  CHECK_THAT(shop.failure("sell count").remedy(), Catch::Contains("-g"));
}

TEST_CASE("random definitions keep their meaning, and damaged ones are refused or well formed") {
  const Shop shop("gcc -O0 -g");
  std::mt19937 random(8);
  const auto pick = [&](const auto& choices) { return choices[random() % std::size(choices)]; };
  const std::string gaps[] = {" ", "  ", "\t", " \r\n"};
  const std::pair<std::string, std::string> names[] = {
      {"", "probe_shop/sell_L2"}, {"e=", "probe_shop/e"}, {"g_1:E2=", "g_1/E2"}};
  // What each argument fetches is learnt from it alone.
  const std::string arguments[] = {"count",
                                   "item->next->name:string",
                                   "item->sizes[1][2]:u",
                                   "item[0].tag.high",
                                   "total",
                                   "%sp",
                                   "+8(%sp):u16",
                                   "\\7"};
  const std::string alone = shop.translate("sell:2").at(0);
  const std::string place = alone.substr(alone.find(' '));
  std::map<std::string, std::string> fetches;
  for (const std::string& argument : arguments) {
    const std::string line = shop.translate("sell:2 a=" + argument).at(0);
    fetches[argument] = line.substr(line.find(" a=") + 2);
  }
  const std::string debris[] = {":",
                                "=",
                                "@",
                                "%",
                                "+",
                                "-",
                                ";",
                                "[",
                                "]",
                                "->",
                                ".",
                                "$",
                                "*",
                                "\n",
                                "\\",
                                "0x",
                                "9999999999999999999999",
                                "%return",
                                "::",
                                "\xff",
                                "/"};
  int refused = 0;
  for (int round = 0; round < 400; ++round) {
    const auto [name, event] = pick(names);
    std::string text = pick(gaps) + name + (random() % 2 == 0 ? "sell:2" : "sell@shop.c:0x2");
    std::string expected = "p:" + event;
    expected += place;
    for (uint32_t count = random() % 5; count > 0; --count) {
      const std::string field = "f" + std::to_string(count);
      const std::string argument = pick(arguments);
      text.append(pick(gaps)).append(field).append("=").append(argument);
      expected.append(" ").append(field).append(fetches[argument]);
    }
    INFO(text);
    REQUIRE(shop.translate(text + pick(gaps)) == Lines{expected});

    text.replace(random() % text.size(), random() % 3, pick(debris));
    INFO(text);
    try {
      for (const std::string& line : shop.translate(text)) {
        REQUIRE_THAT(line, Catch::Matches(R"([pr]:\w+/\w+ /\S+:0x[0-9a-f]+( \S+)*)"));
      }
    } catch (const Error& error) {
      REQUIRE(error.status() == PHOST_BAD_INPUT);
      ++refused;
    }
  }
  CHECK(refused > 100);
  CHECK(refused < 400);
}
