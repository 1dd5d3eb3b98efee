// Exact frames for each shape of stack, and each way of building a program.
#include "support/paths.hpp"
#include "support/test.hpp"
#include "traced_stacks.hpp"

namespace phost::test {
namespace {

using Lines = std::vector<std::string>;

bool is_x86_64() { return native_abi().name == std::string("x86_64"); }

struct Build {
  std::string command;
  std::string top;           // the frames down to mark
  std::string bottom;        // those below main
  std::string thread_start;  // those below a thread's function
  std::string signal;        // those between a handler and the caller of kill, with that caller
};

void check_shapes(const Build& build) {
  INFO(build.command);
  const Scratch scratch;
  compile(scratch, build.command, "shapes.c");
  const auto from_main = [&](const std::string& frames) {
    return build.top + " " + frames + " main " + build.bottom + ": complete";
  };
  CHECK(traced_stacks(scratch,
                      "./program plain realigned thread signalled alternate vforked doomed") ==
        Lines{from_main("plain"), from_main("realigned"),
              build.top + " in_thread " + build.thread_start + ": complete",
              from_main("handler " + build.signal + " signalled"),
              from_main("handler " + build.signal + " alternate"), from_main("vforked"),
              from_main("never_returns doomed")});
}

}  // namespace

TEST_CASE("every linker and layout") {
  SKIP_UNLESS(can_trace(), "tracing needs root");
  const std::string flags =
      GENERATE("gcc -fuse-ld=bfd", "gcc -fuse-ld=gold", "gcc -fuse-ld=lld", "clang -fuse-ld=mold",
               "clang -no-pie", "gcc -no-pie -Wl,-Ttext-segment=0x30000000",
               "gcc -Wl,--no-eh-frame-hdr", "gcc -g -gz -fno-asynchronous-unwind-tables");
  check_shapes({flags, "libc mark", "libc _start", "libc", "libc interrupt"});
}

TEST_CASE("static programs") {
  SKIP_UNLESS(can_trace() && is_x86_64(), "needs root on x86-64");
  // Newer versions of the C library have only the internal name.
  const bool has_clone3 =
      Scratch().run("nm $(gcc -print-file-name=libc.a) 2>/dev/null | grep ' W clone3$'").status ==
      0;
  check_shapes({GENERATE("gcc -static", "gcc -static-pie"), "getppid mark",
                "__libc_start_call_main __libc_start_main _start",
                has_clone3 ? "start_thread clone3" : "start_thread __clone3",
                "__restore_rt kill interrupt"});
}

TEST_CASE("musl, which has neither CFI nor frame pointers") {
  SKIP_UNLESS(can_trace() && is_x86_64() && have_program("musl-gcc"),
              "needs root and musl-gcc on x86-64");
  check_shapes({"musl-gcc", "libc ?mark", "libc ?_start", "libc ?libc", "libc ?interrupt"});
  check_shapes({"musl-gcc -static", "getppid ?mark", "libc_start_main_stage2 ?_start",
                "start ?__clone", "__restore_rt kill ?interrupt"});
}

TEST_CASE("32-bit x86") {
  SKIP_UNLESS(can_trace() && is_x86_64(), "needs root on x86-64");
  const Scratch scratch;
  compile(scratch, "$GCC32", "shapes.c");
  // Whether the frame below the vdso is guessed depends on phost having copied it in time.
  CHECK(
      stacks_of(scratch,
                "phost trace --format json -o raw -e getppid --call-graph dwarf "
                "./program realigned thread context && jq -c 'del(.stack[1]?.guessed)' raw >out") ==
      Lines{"vdso libc mark realigned main libc _start: complete",
            "vdso libc mark in_thread libc: complete", "vdso libc mark plain libc: complete"});
}

TEST_CASE("deep stacks, large frames, callbacks, contexts and a library that is closed at once") {
  SKIP_UNLESS(can_trace(), "tracing needs root");
  const Scratch scratch;
  compile(scratch, "gcc -DWITH_DLOPEN", "shapes.c");
  compile(scratch, "gcc -shared -fPIC", "library.c", "library.so");
  CHECK(traced_stacks(scratch, "./program deep large callback context opened") ==
        Lines{"libc mark descend*3000 deep main libc _start: complete",
              "libc mark large main libc _start: complete",
              "libc mark compare libc callback main libc _start: complete",
              "libc mark plain libc: complete",
              "libc mark in_library opened main libc _start: complete"});
}

TEST_CASE("--call-graph fp traces whole stacks, from a function's entry too") {
  SKIP_UNLESS(can_trace() && is_x86_64(), "needs root on x86-64");
  const Scratch scratch;
  compile(scratch, "gcc -fno-omit-frame-pointer", "shapes.c");
  CHECK(stacks_of(scratch,
                  "phost trace --format json -o out --call-graph fp -e getppid -e "
                  "probe_program:mark ./program deep") ==
        Lines{"mark descend*3000 deep main libc _start: complete",
              "libc mark descend*3000 deep main libc _start: complete"});
}

TEST_CASE(".debug_frame in a separate debug file") {
  SKIP_UNLESS(can_trace(), "tracing needs root");
  const Scratch scratch;
  compile(scratch, "gcc -g -fno-asynchronous-unwind-tables", "shapes.c");
  scratch.output(
      "objcopy --only-keep-debug program program.debug && "
      "objcopy --strip-all --add-gnu-debuglink=program.debug program");
  CHECK(traced_stacks(scratch, "./program plain") ==
        Lines{"libc mark plain main libc _start: complete"});
}

TEST_CASE("200 processes that each live a moment") {
  SKIP_UNLESS(can_trace(), "tracing needs root");
  const Scratch scratch;
  compile(scratch, "gcc", "shapes.c");
  CHECK(traced_stacks(scratch, "xargs -a <(yes plain | head -200) -n 1 -P 4 ./program") ==
        Lines(200, "libc mark plain main libc _start: complete"));
}

TEST_CASE("pending return probes") {
  SKIP_UNLESS(can_trace(), "tracing needs root");
  const Scratch scratch;
  compile(scratch, "gcc", "shapes.c");
  const std::string style = GENERATE("libdw", "libunwind");
  CHECK(stacks_of(scratch,
                  "phost trace --format json -o raw --call-graph dwarf --unwind-style " + style +
                      " -e getppid -e probe_program:plain__return -e probe_program:mark__return"
                      " ./program plain && grep getppid raw >out") ==
        Lines{"libc mark plain main libc _start: complete"});
}

TEST_CASE("code with no CFI") {
  SKIP_UNLESS(can_trace() && is_x86_64(), "needs root on x86-64");
  const Scratch scratch;

  SECTION("compiled code") {
    compile(scratch,
            GENERATE(std::string("gcc -fomit-frame-pointer"), "gcc -fno-omit-frame-pointer") +
                " -fno-asynchronous-unwind-tables",
            "shapes.c");
    CHECK(traced_stacks(scratch, "./program realigned callback") ==
          Lines{"libc mark ?realigned ?main ?libc libc _start: complete",
                "libc mark ?compare ?libc callback ?main ?libc libc _start: complete"});
  }
  SECTION("generated code") {
    compile(scratch, "gcc", "generated.c");
    CHECK(traced_stacks(scratch, "./program") ==
          Lines{"libc mark unnamed ?main libc _start: complete"});
    CHECK(traced_stacks(scratch, "./program bare 2>summary") ==
          Lines{"libc mark unnamed: no-unwind-info"});
    CHECK_THAT(scratch.read("summary"),
               Catch::Contains("1 of 1 stacks") && Catch::Contains("-XX:+PreserveFramePointer"));
  }
}

TEST_CASE("a corrupt search table costs no frames") {
  SKIP_UNLESS(can_trace(), "tracing needs root");
  const Scratch scratch;
  compile(scratch, GENERATE("gcc -fuse-ld=bfd", "gcc -fuse-ld=gold"), "shapes.c");
  scratch.output(R"(offset=$(objdump -h program | awk '$2 == ".eh_frame_hdr" { print $6 }') &&
      printf UUUU | dd of=program bs=1 seek=$((0x$offset)) conv=notrunc)");
  CHECK(stacks_of(scratch, "phost trace -g -e getppid --format json -o out ./program plain") ==
        Lines{"libc mark plain main libc _start: complete"});
}

TEST_CASE("a library with corrupt CFI costs no other object's frames") {
  SKIP_UNLESS(can_trace() && is_x86_64(), "needs root on x86-64");
  const Scratch scratch;
  compile(scratch, "gcc -DWITH_DLOPEN", "shapes.c");
  compile(scratch, "gcc -shared -fPIC", "library.c", "library.so");
  scratch.output(
      R"(read -r size offset < <(objdump -h library.so | awk '$2 == ".eh_frame" { print $3, $6 }') &&
      printf "%$((0x$size))s" | tr ' ' U | dd of=library.so bs=1 seek=$((0x$offset)) conv=notrunc)");
  CHECK(traced_stacks(scratch, "./program opened plain") ==
        Lines{"libc mark in_library ?opened main libc _start: complete",
              "libc mark plain main libc _start: complete"});
}

}  // namespace phost::test
