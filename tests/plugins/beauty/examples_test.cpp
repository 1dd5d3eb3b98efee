// Lines written by hand, for what strace cannot check: perf's and JSON's syntax, calls newer than
// it, and memory that is missing or malformed.
#include <fcntl.h>
#include <sys/ioctl.h>

#include <map>

#include "made_up_call.hpp"
#include "support/paths.hpp"
#include "support/test.hpp"

using namespace phost;
using namespace phost::test;
using namespace std::string_literals;

namespace {

constexpr uint64_t a = 0x1000;
constexpr uint64_t b = 0x2000;
constexpr uint64_t c = 0x3000;
constexpr uint64_t cwd = static_cast<uint32_t>(AT_FDCWD);

// Little-endian numbers of one width.
std::string packed(size_t width, std::initializer_list<uint64_t> numbers) {
  std::string bytes;
  for (const uint64_t number : numbers) {
    for (size_t i = 0; i < width; ++i) {
      bytes += static_cast<char>(number >> 8 * i);
    }
  }
  return bytes;
}

struct Example {
  const char* syscall;
  std::array<uint64_t, PHOST_MAX_ARGUMENTS> arguments;
  int64_t result;
  std::map<uint64_t, std::string> memory;  // and, under their numbers, the paths of descriptors
  const char* line;
};

void check_all(const phost_abi& abi, Syntax syntax, const std::vector<Example>& examples,
               DecodeOptions options = {}) {
  Catalogs catalogs(host(), options);
  for (const Example& example : examples) {
    const auto memory = [&](uint64_t address, uint32_t /*kind*/, size_t size) {
      const auto found = example.memory.find(address);
      return found != example.memory.end() ? found->second.substr(0, size) : "";
    };
    const uint32_t number = catalogs.of(abi).number_of(example.syscall).value();
    CHECK(MadeUpCall{abi, number, example.arguments, example.result, memory}.line(
              catalogs, syntax) == example.line);
  }
}

const std::string loopback_http = "\2\0\0\x50\x7f\0\0\1"s + std::string(8, '\0');

}  // namespace

// clang-format off
TEST_CASE("perf's syntax") {
  check_all(abi_named("x86_64"), Syntax::perf, {
    {"openat", {cwd, a, O_WRONLY | O_CREAT | 0x40000000, 0644}, 3, {{a, "new"}, {3, "/tmp/new"}},
     R"(openat(dfd: CWD, filename: "new", flags: WRONLY|CREAT|0x40000000, mode: 0644) = 3</tmp/new>)"},
    {"read", {3, a, 99}, 2, {{a, "hi, and stale bytes"}, {3, "pipe:[7]"}},
     R"(read(fd: 3<pipe:[7]>, buf: "hi", count: 99) = 2)"},
    {"connect", {3, a, 16}, 0, {{a, loopback_http}},
     R"(connect(fd: 3, uservaddr: { family: INET, port: 80, addr: "127.0.0.1" }, addrlen: 16) = 0)"},
    {"wait4", {~0U, a, 0, 0}, 9, {{a, packed(4, {0x8b})}},
     "wait4(upid: -1, stat_addr: [{ killed: SEGV, core_dumped: 1 }], options: 0, ru: NULL) = 9"},
    {"clone", {0x1200011, 0, 0, a}, 9, {},
     "clone(clone_flags: CHILD_CLEARTID|CHILD_SETTID|CHLD, newsp: NULL, child_tidptr: 0x1000) = 9"},
    {"ioctl", {0, TCSETS, a}, -EFAULT, {},
     "ioctl(fd: 0, cmd: TCSETS, arg: 0x1000) = -1 EFAULT (Bad address)"},
    {"ioctl", {0, 0xc010640c, a}, 0, {},
     "ioctl(fd: 0, cmd: DRM_IOCTL_GET_CAP, arg: 0x1000) = 0"},
    {"nanosleep", {a, b}, -EINTR, {{a, packed(8, {2, 0})}, {b, packed(8, {1, 5})}},
     "nanosleep(rqtp: { sec: 2, nsec: 0 }, rmtp: { sec: 1, nsec: 5 }) = -1 EINTR (Interrupted system call)"},
    {"setxattrat", {cwd, a, 0x100, a, b, 16}, 0, {{a, "n"}, {b, packed(8, {c, 1 | 2ULL << 32})}, {c, "v"}},
     R"(setxattrat(dfd: CWD, pathname: "n", at_flags: SYMLINK_NOFOLLOW, name: "n", uargs: { value: "v", size: 1, flags: REPLACE }, usize: 16) = 0)"},
    {"statmount", {a, b, 600, 0}, 0,
     {{a, packed(8, {24, 7, 0x10, 99})}, {b, (packed(8, {520, 0x10}) + std::string(92, '\0') + packed(4, {1})).append(400, '\0') + "\0/mnt\0"s}},
     R"(statmount(req: { size: 24, mnt_id: 0x7, param: 0x10 }, buf: { size: 520, mask: MNT_POINT, mnt_point: "/mnt" }, bufsize: 600, flags: 0) = 0)"},
  });
}

TEST_CASE("JSON keeps the kernel's names and every byte") {
  check_all(abi_named("x86_64"), Syntax::json, {
    {"bind", {3, a, 5}, 0, {{a, "\1\0\0ab"s}},
     R"("name":"bind","args":{"fd":3,"umyaddr":{"sa_family":"AF_UNIX","sun_path":"\u0000ab"},"addrlen":5},"ret":0)"},
    {"poll", {a, 2, 0}, 1, {{a, packed(2, {3, 0, 1, 0, 4, 0, 4, 4})}},
     R"("name":"poll","args":{"ufds":[{"fd":3,"events":"POLLIN"},{"fd":4,"events":"POLLOUT"}],"nfds":2,"timeout_msecs":0},"ret":1,"result":{"value":1,"ready":[{"fd":4,"revents":"POLLOUT"}]})"},
  });
}

TEST_CASE("missing and malformed memory is marked, never guessed") {
  check_all(abi_named("x86_64"), Syntax::strace, {
    {"fstat", {3, a}, 0, {{a, std::string(100, '\0')}}, "fstat(3, 0x1000) = 0"},
    {"write", {1, a, 9}, 4, {{a, "edge"}}, R"(write(1, "edge"..., 9) = 4)"},
    {"writev", {1, a, 2}, 0, {{a, packed(8, {b, 1, c})}}, "writev(1, [{iov_base=0x2000, iov_len=1}, ...], 2) = 0"},
    {"connect", {3, a, 4}, 0, {{a, loopback_http}}, "connect(3, {sa_family=AF_INET, sin_port=htons(80)}, 4) = 0"},
    {"sendmsg", {3, a}, 0, {{a, packed(8, {0, 0, 0, 0, b, 16, 0})}, {b, packed(8, {0, 1})}},
     "sendmsg(3, {msg_name=NULL, msg_namelen=0, msg_iov=NULL, msg_iovlen=0, msg_control=[...], msg_controllen=16, msg_flags=0}, 0) = 0"},
    {"getdents64", {3, a, 99}, 48, {{a, packed(8, {1, 1, 24})}}, "getdents64(3, 0x1000 /* 1+ entries */, 99) = 48"},
  });
}

TEST_CASE("the string limit bounds buffers and arrays, but not paths") {
  check_all(abi_named("x86_64"), Syntax::strace, {
    {"execve", {a, b, 0}, 0, {{a, "/bin/true"}, {b, packed(8, {a, c, c})}, {c, "ab"}},
     R"(execve("/bin/true", ["/b"..., "ab", ...], NULL) = 0)"},
    {"setgroups", {3, a}, 0, {{a, packed(4, {1, 2, 3})}}, "setgroups(3, [1, 2, ...]) = 0"},
  }, {.string_limit = 2});
}

TEST_CASE("i386 has its own argument orders, pairs of registers and multiplexers") {
  check_all(abi_named("i386"), Syntax::perf, {
    {"pwrite64", {3, a, 1, 1, 2}, 1, {{a, "x"}}, R"(pwrite64(fd: 3, buf: "x", count: 1, pos: 8589934593) = 1)"},
    {"clone", {0x280000, a, 0, b, c}, 9, {},
     "clone(clone_flags: SETTLS|CHILD_CLEARTID, newsp: 0x1000, tls: 0x2000, child_tidptr: 0x3000) = 9"},
    {"mmap", {a}, b, {{a, packed(4, {0, 4096, 1, 0x22, ~0U, 0})}},
     "mmap(addr: NULL, len: 4096, prot: READ, flags: PRIVATE|ANONYMOUS, fd: -1, off: 0) = 0x2000"},
    {"socketcall", {3, a}, 0, {{a, packed(4, {5, b, 16})}, {b, loopback_http}},
     R"(socketcall(call: CONNECT, fd: 5, uservaddr: { family: INET, port: 80, addr: "127.0.0.1" }, addrlen: 16) = 0)"},
    {"setuid", {0xffff}, 0, {}, "setuid(uid: -1) = 0"},
    {"setuid32", {0xffff}, 0, {}, "setuid32(uid: 65535) = 0"},
  });
}

TEST_CASE("s390x passes clone's stack first, and arguments in memory as big-endian words") {
  const std::string zeros(7, '\0');
  check_all(abi_named("s390x"), Syntax::strace, {
    {"clone", {a, 0x100 | 17}, 9, {}, "clone(child_stack=0x1000, flags=CLONE_VM|SIGCHLD) = 9"},
    {"socketcall", {4, a}, 0, {{a, zeros + '\3' + zeros + '\5'}}, "listen(3, 5) = 0"},
  });
}

TEST_CASE("byte order comes from the ABI") {
  check_all(abi_named("s390x"), Syntax::strace, {
    {"connect", {3, a, 8}, 0, {{a, "\0\2\0\x50\x7f\0\0\1"s}},
     R"(connect(3, {sa_family=AF_INET, sin_port=htons(80), sin_addr=inet_addr("127.0.0.1")}, 8) = 0)"},
    {"rt_sigsuspend", {a, 8}, 0, {{a, "\0\0\0\1\0\0\0\2"s}}, "rt_sigsuspend([INT RT_1], 8) = 0"},
    {"sched_setaffinity", {0, 8, a}, 0, {{a, "\0\0\0\0\0\0\1\1"s}}, "sched_setaffinity(0, 8, [0 8]) = 0"},
  });
}
// clang-format on
