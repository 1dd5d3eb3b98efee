// The catalog, the selection and the printers, over a made-up ABI and made-up decoders.
#include <sys/socket.h>

#include <csignal>
#include <phost/cxx/error.hpp>
#include <random>

#include "support/test.hpp"
#include "syscalls/call_printer.hpp"
#include "syscalls/path_filter.hpp"
#include "syscalls/selection.hpp"
#include "syscalls/signal_printer.hpp"
#include "text/escape.hpp"

namespace phost::test {
namespace {

using Catch::Contains;

enum : uint32_t { read_call, open_call, ioctl_call, unnamed_call, novel_call, mystery_call };
constexpr const char* syscall_names[] = {"read", "open", "ioctl", nullptr, "novel", "mystery"};
constexpr phost_uapi uapi{sizeof uapi, 6, syscall_names};
constexpr phost_abi abi{.size = sizeof abi, .name = "toy", .word_size = 8, .uapi = &uapi};

// Prints by an argument's name. An argument called "who" shows the decoder's context.
void print(const phost_decoder* decoder, const phost_call* call, uint32_t index,
           phost_emitter* out) {
  if (index == PHOST_RESULT) {
    return out->number(out, call->result, PHOST_DESCRIPTOR);
  }
  const std::string_view name = decoder->names[index];
  const uint64_t value = call->arguments[index];
  if (name == "who") {
    out->word(out, static_cast<const char*>(decoder->context), 0);
  } else if (name == "buf" || name == "path") {
    const bool is_path = name == "path";
    const phost_capture* copy =
        call->captured(call, is_path ? PHOST_AT_ENTRY : PHOST_AT_EXIT, PHOST_CAPTURE_BYTES, value);
    copy != nullptr ? out->bytes(out, copy + 1, copy->length, is_path ? PHOST_PATH : PHOST_BUFFER)
                    : out->number(out, value, PHOST_POINTER);
  } else if (name != "hidden") {
    out->number(out, value, name == "fd" ? PHOST_DESCRIPTOR : PHOST_UNSIGNED);
  }
}

constexpr phost_capture_rule through(uint8_t when, uint16_t argument) {
  return {.when = when, .kind = PHOST_CAPTURE_BYTES, .address = {PHOST_FROM_ARGUMENT, 0, argument}};
}
constexpr phost_capture_rule field_rule{
    .when = PHOST_AT_ENTRY, .kind = PHOST_CAPTURE_STRING, .address = {PHOST_FROM_FIELD}};
constexpr phost_capture_rule read_rules[] = {through(PHOST_AT_EXIT, 1)};
constexpr phost_capture_rule base_rules[] = {through(PHOST_AT_ENTRY, 0)};
constexpr phost_capture_rule nested_rules[] = {through(PHOST_AT_ENTRY, 2), field_rule};

constexpr phost_syscall_signature novel{
    sizeof novel, 2, "novel", {"pid", "address"}, {PHOST_SIGNED, PHOST_POINTER}};
constexpr phost_syscall_names kernel{.size = sizeof kernel, .by_name = [](const char* name) {
                                       return name == std::string_view("novel") ? &novel : nullptr;
                                     }};

// A host with one plugin of decoders, and a kernel that knows the syscall "novel".
struct World : phost_host {
  World() : phost_host{sizeof(phost_host)} {
    enumerate = [](const phost_host*, const char* id, uint32_t index) -> const phost_interface* {
      static constexpr phost_decoders table{.size = sizeof(phost_decoders), .open = open};
      static constexpr phost_interface interfaces[] = {{PHOST_DECODERS_ID, "toys", &table},
                                                       {PHOST_SYSCALL_NAMES_ID, "", &kernel}};
      return index == 0 ? &interfaces[std::string_view(id) == PHOST_DECODERS_ID ? 0 : 1] : nullptr;
    };
    add({.traits = PHOST_CLASS_DESC,
         .syscall = "read",
         .names = {"fd", "buf", "count", "hidden"},
         .rule_count = 1,
         .rules = read_rules});
    add({.traits = PHOST_CLASS_FILE,
         .syscall = "open",
         .names = {"fd", "path"},
         .prints_result = 1});
    add({.syscall = "ioctl",
         .names = {"who", "who", "who"},
         .rule_count = 1,
         .rules = base_rules,
         .context = "base"});
    add({.syscall = "absent", .names = {"x"}});
  }

  void add(phost_decoder decoder) {
    decoder.size = sizeof decoder;
    decoder.print = print;
    pointers.push_back(&decoders.emplace_back(decoder));
  }

  std::string line(Syntax syntax, const Call& call,
                   void (CallPrinter::*put)(TextBuffer&, const Call&) = &CallPrinter::put_call) {
    TextBuffer out;
    CallPrinter printer(catalogs, {syntax});
    (printer.*put)(out, call);
    std::string text(out.view());
    if (const size_t padding = text.find(")  "); padding != std::string::npos) {
      text.erase(padding + 2, text.find('=', padding) - padding - 2);
    }
    return text;
  }

  static phost_status open(const phost_host* host, const phost_decoder_options* /*options*/,
                           phost_decoder_set* out, phost_error* /*error*/) {
    const auto& list = static_cast<const World*>(host)->pointers;
    *out = {list.data(), list.size()};
    return PHOST_OK;
  }

  std::deque<phost_decoder> decoders;
  std::vector<const phost_decoder*> pointers;
  Catalogs catalogs{*this};
};

std::string capture(uint8_t when, uint8_t kind, uint64_t address, std::string_view content) {
  const phost_capture header{address, static_cast<uint32_t>(content.size()), when, kind};
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
  return bytes.append(content).append(-content.size() % 8, '\0');
}

constexpr uint64_t arguments[6] = {3, 0x10, 0, 4};
const std::string file = capture(PHOST_AT_ENTRY, PHOST_CAPTURE_DESCRIPTOR, 3, "/etc");

TEST_CASE("a call is printed whole, or in two halves") {
  World world;
  const std::string data = capture(PHOST_AT_EXIT, PHOST_CAPTURE_BYTES, 0x10, "h") +
                           capture(PHOST_AT_EXIT, PHOST_CAPTURE_BYTES, 0x10, "hi");
  const Call entry{&abi, read_call, arguments, as_bytes(file)};
  const Call call{&abi, read_call, arguments, as_bytes(file), {}, as_bytes(data), 2};
  CHECK(world.line(Syntax::perf, call) == R"(read(fd: 3</etc>, buf: "hi", count: 0) = 2)");
  CHECK(world.line(Syntax::strace, call) == R"(read(3</etc>, "hi", 0) = 2)");
  CHECK(world.line(Syntax::json, call) ==
        R"("name":"read","args":{"fd":3,"buf":"hi","count":0},"ret":2,"fds":{"3":"/etc"})");
  CHECK(world.line(Syntax::strace, entry) == "read(3</etc>, 0x10, 0) = ?");

  CHECK(world.line(Syntax::perf, entry, &CallPrinter::put_unfinished) ==
        "read(fd: 3</etc>, buf: 0x10, count: 0) ...");
  CHECK(world.line(Syntax::perf, call, &CallPrinter::put_resumed) ==
        R"( ... [continued]: read(buf: "hi") = 2)");
  CHECK(world.line(Syntax::strace, entry, &CallPrinter::put_unfinished) ==
        "read(3</etc>,  <unfinished ...>");
  CHECK(world.line(Syntax::strace, call, &CallPrinter::put_resumed) ==
        R"(<... read resumed>"hi", 0) = 2)");

  TextBuffer out;
  CallPrinter(world.catalogs, {.descriptor_paths = false}).put_entry_event(out, "a:b", call);
  CHECK(out.view() == "a:b(fd: 3, buf: 0x10)");
}

TEST_CASE("failures have their names and messages") {
  World world;
  const auto line = [&](Syntax syntax, int64_t result) {
    return world.line(syntax,
                      {.abi = &abi, .number = open_call, .arguments = arguments, .result = result});
  };
  CHECK_THAT(line(Syntax::perf, -2), Catch::EndsWith("= -1 ENOENT (No such file or directory)"));
  CHECK_THAT(line(Syntax::strace, -514), Contains("= ? ERESTARTNOHAND (To be restarted if no"));
  CHECK_THAT(line(Syntax::strace, -4000), Catch::EndsWith("= -1 (errno 4000)"));
  CHECK_THAT(line(Syntax::json, -2), Catch::EndsWith(R"("ret":-1,"errno":"ENOENT")"));
  CHECK_THAT(line(Syntax::json, 5), Catch::EndsWith(R"(},"ret":5)"));
}

TEST_CASE("a socket shows its endpoints") {
  World world;
  const auto line = [&](const phost_socket& socket, const std::string& name = "") {
    const std::string bytes =
        capture(PHOST_AT_ENTRY, PHOST_CAPTURE_SOCKET, 3,
                std::string(reinterpret_cast<const char*>(&socket), sizeof socket) + name);
    return world.line(Syntax::strace, {&abi, read_call, arguments, as_bytes(bytes)});
  };
  CHECK_THAT(line({7, 0, {127, 0, 0, 1}, {10, 0, 0, 2}, 4000, 80, AF_INET, SOCK_STREAM}),
             Contains("3<TCP:[127.0.0.1:4000->10.0.0.2:80]>"));
  CHECK_THAT(line({7, 0, {}, {}, 53, 0, AF_INET6, SOCK_DGRAM}), Contains("3<UDPv6:[[::]:53]>"));
  CHECK_THAT(line({7, 8, {}, {}, 0, 0, AF_UNIX, SOCK_STREAM}, {"\0bus", 4}),
             Contains(R"(3<UNIX-STREAM:[7->8,@"bus"]>)"));
}

TEST_CASE("a syscall without a decoder takes its names from the kernel, or has none") {
  World world;
  constexpr uint64_t values[6] = {0xffffffff, 0x10};
  CHECK(world.line(Syntax::perf, {&abi, novel_call, values}) ==
        "novel(pid: -1, address: 0x10) = ?");
  CHECK_THAT(world.line(Syntax::perf, {&abi, mystery_call, values}),
             Catch::StartsWith("mystery(arg0: 0xffffffff, arg1: 0x10, arg2: 0, "));
  CHECK(world.line(Syntax::strace, {&abi, 999, values}) ==
        "syscall_0x3e7(0xffffffff, 0x10, 0, 0, 0, 0) = ?");
}

TEST_CASE("the most specific decoder wins each argument, and plans hold the winners' rules") {
  World world;
  world.add({.syscall = "ioctl",
             .selectors = {{0xffff, 0x5401, 1}},
             .names = {nullptr, nullptr, "who"},
             .rule_count = 2,
             .rules = nested_rules,
             .context = "one"});
  for (const char* name : {"hidden", "family"}) {
    world.add({.syscall = "ioctl",
               .selectors = {{0xff00, 0x5400, 1}},
               .names = {nullptr, "who", "who"},
               .context = name});
  }
  world.add({.syscall = "ioctl", .selectors = {{1, 1, 0}}, .names = {"who"}, .context = "odd"});
  const auto line = [&](uint64_t first, uint64_t second) {
    const uint64_t values[6] = {first, second};
    return world.line(Syntax::strace, {&abi, ioctl_call, values});
  };
  CHECK(line(0, 0) == "ioctl(base, base, base) = ?");
  CHECK(line(0, 0x5402) == "ioctl(base, family, family) = ?");
  CHECK(line(0, 0x5401) == "ioctl(base, family, one) = ?");
  CHECK(line(1, 0x5401) == "ioctl(odd, family, one) = ?");

  Selection selection(world.catalogs, abi);
  selection.add({"ioctl"});
  const std::vector<phost_syscall_plan> plans = selection.plans();
  REQUIRE(plans.size() == 6);
  CHECK(plans[0].rule_count == 2);
  CHECK(plans[1].selectors[0].value == 0x5401);
  REQUIRE(plans[1].rule_count == 3);
  CHECK(plans[1].rules[2].parent == 1);
  CHECK(plans[5].selectors[0].mask == 0);
}

TEST_CASE("a decoder that breaks its contract is named") {
  World world;
  world.add(GENERATE(phost_decoder{.syscall = "read", .rule_count = 1, .rules = &field_rule},
                     phost_decoder{.syscall = "read", .rule_count = 1},
                     phost_decoder{.syscall = "read", .selectors = {{1, 1, 6}}},
                     phost_decoder{.syscall = "read", .selectors = {{1, 1, 0}, {1, 0, 0}}},
                     phost_decoder{.syscall = "read", .names = {"a\"b"}}));
  CHECK_THROWS_WITH(world.catalogs.of(abi), Contains("toys: the one for read is wrong: "));
}

TEST_CASE("words select syscalls") {
  World world;
  const auto selected = [&](const std::vector<std::string>& words) {
    Selection selection(world.catalogs, abi);
    selection.add(words);
    std::string marks;
    for (uint32_t number = 0; number < 6; ++number) {
      marks += selection.contains(abi, number) ? 'x' : '-';
    }
    return marks;
  };
  CHECK(selected({}) == "xxxxxx");
  CHECK(selected({"*o*", "!ioctl"}) == "-x--x-");
  CHECK(selected({"!read", "open"}) == "--xxxx");
  CHECK(selected({"trace=%file", "desc"}) == "xx----");
  CHECK(selected({"all", "!mystery"}) == "xxxxx-");
  CHECK_FALSE(Selection(world.catalogs, abi).names_syscalls("sched:*"));
  CHECK_THROWS_MATCHES(selected({"raed"}), Error, Catch::Predicate<Error>([](const Error& error) {
                         return error.remedy() == "did you mean 'read'?";
                       }));
}

TEST_CASE("a call touches a path by name, by descriptor, or by both together") {
  World world;
  const std::string name = capture(PHOST_AT_ENTRY, PHOST_CAPTURE_BYTES, 0x10, "name");
  const std::string result = capture(PHOST_AT_EXIT, PHOST_CAPTURE_DESCRIPTOR, 5, "/real (deleted)");
  const Call call{&abi, open_call, arguments, as_bytes(file), as_bytes(name), as_bytes(result), 5};
  for (const char* path : {"name", "/etc", "/etc/name", "/real"}) {
    CHECK(PathFilter(world.catalogs, {path}).touches(call));
  }
  CHECK_FALSE(PathFilter(world.catalogs, {"/name", "/et"}).touches(call));
}

TEST_CASE("damaged and misaligned captures give printable text") {
  World world;
  std::mt19937_64 random(4);
  for (int i = 0; i < 3000; ++i) {
    std::string bytes = capture(PHOST_AT_ENTRY, PHOST_CAPTURE_SOCKET, 3, std::string(64, '\1')) +
                        capture(PHOST_AT_EXIT, PHOST_CAPTURE_BYTES, 0x10, "data");
    bytes[random() % bytes.size()] = static_cast<char>(random());
    const size_t shift = random() % 2;
    std::vector<uint8_t> exact(shift + random() % (bytes.size() + 1));
    std::copy_n(bytes.begin(), exact.size() - shift, exact.data() + shift);
    const std::string text = world.line(static_cast<Syntax>(i % 3),
                                        {&abi, read_call, arguments, Bytes(exact).subspan(shift)});
    REQUIRE(printable(text) == text);
  }
}

TEST_CASE("signals show what their code says is there") {
  const auto line = [](Syntax syntax, const phost_signal& signal) {
    TextBuffer out;
    SignalPrinter({syntax}).put(out, signal);
    return std::string(out.view());
  };
  CHECK(
      line(Syntax::perf, {0, SIGCHLD, CLD_KILLED, 7, 8, SIGKILL, 0, 3, 4}) ==
      "--- SIGCHLD { code: CLD_KILLED, pid: 7, uid: 8, status: SIGKILL, utime: 3, stime: 4 } ---");
  CHECK(line(Syntax::strace, {0, SIGSEGV, SEGV_MAPERR}) ==
        "--- SIGSEGV {si_signo=SIGSEGV, si_code=SEGV_MAPERR, si_addr=NULL} ---");
  CHECK(line(Syntax::json, {0, 34, SI_TKILL, 7, 8}) ==
        R"("name":"SIGRT_2","args":{"si_code":"SI_TKILL","si_pid":7,"si_uid":8})");
}

}  // namespace
}  // namespace phost::test
