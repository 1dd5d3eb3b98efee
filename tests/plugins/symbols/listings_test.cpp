// Code that no ELF file describes: a runtime's and the kernel's.
#include <fcntl.h>

#include <elf-object/regular_file.hpp>
#include <elf-object/running_kernel.hpp>
#include <phost/cxx/source.hpp>

#include "namer.hpp"
#include "support/test.hpp"

using namespace phost;
using namespace phost::test;

namespace {

// A live process that sees itself as 7, with the folder as its root.
class Runtime : public Namer {
 public:
  Runtime() : code(object("//anon", PHOST_OBJECT_ANONYMOUS)), root_(open(path().c_str(), O_PATH)) {
    output("mkdir tmp");
    code.flags = PHOST_OBJECT_LIVE;
    code.pid = INT32_MAX;
    code.namespace_pid = 7;
    code.root_fd = root_.get();
  }
  std::string name_now(uint64_t address) { return name(code, address, monotonic_ns()); }

  phost_object& code;

 private:
  Descriptor root_;
};

struct DumpWriter {
  void put(uint64_t value, size_t width) {
    for (size_t i = 0; i < width; ++i) {
      bytes += static_cast<char>(value >> (8 * (big_endian ? width - 1 - i : i)));
    }
  }
  void header() {
    for (const uint32_t field : {0x4A695444, 1, 40, 62, 0, 7, 0, 0, 0, 0}) {
      put(field, 4);
    }
  }
  void record(uint32_t kind, std::initializer_list<uint64_t> fields, const std::string& rest = "") {
    put(kind, 4);
    put(8 + 8 * fields.size() + rest.size(), 4);
    for (const uint64_t field : fields) {
      put(field, 8);
    }
    bytes += rest;
  }
  void load(uint64_t time, uint64_t start, uint64_t size, uint64_t index, const std::string& name) {
    record(0, {time, 0, start, start, size, index}, name + std::string(size + 1, '\0'));
  }

  bool big_endian;
  std::string bytes;
};

const std::string kallsyms =
    "0000000000000000 A fixed_percpu_data\n"
    "ffffffff81000000 T _text\n"
    "ffffffff81000000 T startup_64\n"
    "ffffffff81001000 T __sched_text_start\n"
    "ffffffff81001000 t __schedule\r\n"
    "\n"
    "ffffffff81004000 T _etext\n"
    "ffffffff82000000 D jiffies\n"
    "ffffffffc0002100 t ext4_write\t[my_ext4]\n"
    "ffffffffc0002000 t ext4_read\t[my_ext4]\n"
    "ffffffffc0100000 t bpf_prog_1_filter\t[bpf]\n";

}  // namespace

TEST_CASE("a perf map is followed as it appears, grows and is rewritten") {
  Runtime runtime;
  CHECK(runtime.name_now(0x1000) == "?");
  runtime.write("tmp/perf-7.map",
                "1000 20 JS:*first /app/a.js:1:2\n\nnonsense\n"
                "  0x0000000000002000  0x10 int Demo.run(int)  \r\n3000 10 half");
  CHECK(runtime.name_now(0x101f) == "JS:*first /app/a.js:1:2");
  CHECK(runtime.name_now(0x1020) == "?");
  CHECK(runtime.name_now(0x2000) == "int Demo.run(int)");
  CHECK(runtime.name_now(0x3000) == "?");

  runtime.output(R"(printf 'done\nff0 18 reused\n' >>tmp/perf-7.map)");
  CHECK(runtime.name_now(0x1000) == "reused");
  CHECK(runtime.name_now(0x3000) == "halfdone");

  runtime.write("tmp/perf-7.map", "2000 10 " + std::string(200, 'x') + "\n");
  CHECK(runtime.name_now(0x2000) == std::string(200, 'x'));
  CHECK(runtime.name_now(0x3000) == "?");

  runtime.output("echo '2000 10 replaced' >new; mv new tmp/perf-7.map");
  CHECK(runtime.name_now(0x2000) == "replaced");
}

TEST_CASE("a recorded process's perf map needs no newline at its end") {
  Runtime runtime;
  runtime.code.flags = 0;
  runtime.write("tmp/perf-7.map", "1000 10 first\r\n2000 10 last");
  CHECK(runtime.name_now(0x1000) == "first");
  CHECK(runtime.name_now(0x2000) == "last");
}

TEST_CASE("a perf map is believed only from root, phost's user or the process's") {
  Runtime runtime;
  runtime.write("map", "1000 10 function\n");
  SECTION("a link or a FIFO") {
    runtime.output("ln -s ../map tmp/perf-7.map");
    CHECK(runtime.name_now(0x1000) == "?");
    runtime.output("rm tmp/perf-7.map; mkfifo tmp/perf-7.map");
    CHECK(runtime.name_now(0x1000) == "?");
  }
  SECTION("another user's") {
    SKIP_UNLESS(geteuid() == 0, "only root can give a file away");
    runtime.output("chown 4242 map; mv map tmp/perf-7.map");
    CHECK(runtime.name_now(0x1000) == "?");
    runtime.code.uid = 4242;
    CHECK(runtime.name_now(0x1000) == "function");
  }
}

TEST_CASE("a jitdump names the code that was at an address at the time") {
  Runtime runtime;
  DumpWriter dump{GENERATE(false, true)};
  dump.header();
  dump.load(100, 0x10000, 0x3000, 1, "early");
  dump.record(2, {150, 0x10000, 0});  // debug information
  dump.load(200, 0x10010, 0x20, 2, "late");
  dump.record(1, {300, 0, 0x50000, 0x10010, 0x50000, 0x20, 2});
  dump.load(400, 0x60000, 0x20, 3, "last");
  runtime.write("jit-7.dump", dump.bytes.substr(0, dump.bytes.size() - 40));
  const Descriptor file = elf::open_regular(runtime.path("jit-7.dump"));
  phost_object& mapped = runtime.object("jit-7.dump");
  mapped.fd = file.get();
  runtime.code.jitdump = &mapped;

  CHECK(runtime.name(runtime.code, 0x10018, 150) == "early");
  CHECK(runtime.name(runtime.code, 0x10018, 250) == "late");
  CHECK(runtime.name(runtime.code, 0x10018, 99) == "early");
  CHECK(runtime.name(runtime.code, 0x13000, 250) == "?");
  CHECK(runtime.name(runtime.code, 0x50008, 350) == "late");
  CHECK(runtime.name(runtime.code, 0x60000, 450) == "?");
  runtime.write("jit-7.dump", dump.bytes);
  CHECK(runtime.name(runtime.code, 0x60000, 450) == "last");
}

TEST_CASE("a copy of kallsyms names the kernel and its modules, and no gap") {
  Namer namer;
  namer.write("kallsyms", kallsyms);
  set_setting("symbols.kallsyms", namer.path("kallsyms"));
  const phost_object& kernel = namer.object("[kernel.kallsyms]_text", PHOST_OBJECT_KERNEL);
  CHECK(namer.name(kernel, 0xffffffff81000010) == "startup_64");
  CHECK(namer.name(kernel, 0xffffffff81003fff) == "__schedule");
  CHECK(namer.name(kernel, 0xffffffffc0100010) == "bpf_prog_1_filter");
  for (const uint64_t gap :
       {0x10UL, 0xffffffff81004000, 0xffffffff82000008, 0xffffffffc0080000, 0xffffffffc0200000}) {
    CHECK(namer.name(kernel, gap) == "?");
  }
  const phost_object& module = namer.object("/lib/modules/my-ext4.ko.xz", PHOST_OBJECT_KERNEL);
  const phost_location location = namer.locations({0xffffffffc0002010, 0, &module})[0];
  CHECK(location.symbol == std::string("ext4_read"));
  CHECK(location.object == std::string("[my_ext4]"));
  CHECK(location.symbol_offset == 0x10);

  namer.restart();
  namer.write("kallsyms", "0000000000000000 T _text\n");
  CHECK_THROWS_WITH(namer.name(kernel, 0), Catch::Contains("cannot read any kernel symbol"));
}

TEST_CASE("the cached kallsyms of another boot is moved to where the recorded kernel was") {
  Namer namer;
  constexpr uint64_t shift = 0x20000000;
  phost_object& kernel = namer.object("[kernel.kallsyms]_text", PHOST_OBJECT_KERNEL);
  kernel.build_id = {2, {0xab, 0xcd}};
  kernel.load_address = 0xffffffff81000000 + shift;
  namer.output("mkdir -p cache/.build-id/ab/cd");
  namer.write("cache/.build-id/ab/cd/kallsyms", kallsyms);
  CHECK(namer.name(kernel, 0xffffffff81001008 + shift) == "__schedule");
  CHECK(namer.name(kernel, 0xffffffffc0002010 + shift) == "?");
}

TEST_CASE("the running kernel names its code as its kallsyms does") {
  Namer namer;
  const auto places = lines_of(namer.output(R"(cp /proc/kallsyms kallsyms
      awk '$3 ~ /^_etext$/ { exit } $2 ~ /[tT]/ && $1 !~ /^0+$/ && NR % 97 == 0 { print $1 }' kallsyms)"));
  SKIP_UNLESS(!places.empty(), "/proc/kallsyms hides its addresses");
  const auto names = [&] {
    phost_object& kernel = namer.object("[kernel.kallsyms]_text", PHOST_OBJECT_KERNEL);
    kernel.flags = PHOST_OBJECT_LIVE;
    std::vector<std::string> found;
    for (const std::string& place : places) {
      const phost_location location =
          namer.locations({std::stoull(place, nullptr, 16) + 1, 0, &kernel})[0];
      found.push_back(location.symbol == nullptr
                          ? "?"
                          : location.object +
                                (location.symbol + std::to_string(location.symbol_offset)));
    }
    return found;
  };
  const std::vector<std::string> asked = names();
  namer.restart();
  set_setting("symbols.kallsyms", namer.path("kallsyms"));
  CHECK(asked == names());
  CHECK(std::ranges::count(asked, "?") < 5);
}

TEST_CASE("the running kernel's symbols serve a live trace and its own recordings only") {
  Namer namer;
  const auto address_of = [&](const std::string& name) {
    return std::stoull(namer.output("grep -m1 ' " + name + "$' /proc/kallsyms"), nullptr, 16);
  };
  const uint64_t text = address_of("_stext");
  SKIP_UNLESS(text != 0, "/proc/kallsyms hides its addresses");
  const uint64_t address = address_of("vfs_read") + 4;
  const auto kernel = [&](uint32_t flags, phost_build_id id, uint64_t load_address) -> auto& {
    phost_object& object = namer.object("[kernel.kallsyms]_stext", PHOST_OBJECT_KERNEL);
    object.flags = flags;
    object.build_id = id;
    object.load_address = load_address;
    return object;
  };
  const phost_build_id running = elf::running_build_id(elf::kernel_path);
  CHECK(namer.name(kernel(PHOST_OBJECT_LIVE, {}, 0), address) == "vfs_read");
  CHECK(namer.name(kernel(0, running, text), address) == "vfs_read");
  CHECK(namer.name(kernel(0, running, text + 0x200000), address + 0x200000) == "vfs_read");
  CHECK(namer.name(kernel(0, {1, {1}}, text), address) == "?");
  CHECK(namer.name(kernel(0, {}, text), address) == "?");
}
