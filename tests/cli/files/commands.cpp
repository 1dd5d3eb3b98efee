// evlist, buildid-list, buildid-cache and inject, and recordings that pass between phost and perf.
#include <filesystem>

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

using Catch::Contains;

// Builds ./spin. False if this user cannot sample it.
bool prepare(const Scratch& scratch) {
  scratch.output(
      "gcc -O1 -fno-omit-frame-pointer -Wl,--build-id -o spin "
      "\"$SOURCE\"/tests/cli/files/programs/spin.c");
  return have_program("perf") && scratch.run("perf stat -e task-clock:u true").status == 0;
}

std::string id_of(const Scratch& scratch, const std::string& file) {
  return lines_of(scratch.output("readelf -n " + file + " | awk '/Build ID/ { print $3 }'")).at(0);
}

// Without the side-band thread, perf does not take a second to finish.
std::string record_with(const std::string& tool) {
  return tool + " record -q -e task-clock:u " + (tool == "perf" ? "--no-bpf-event " : "");
}

TEST_CASE("each stage of record | inject | report can be perf's") {
  const Scratch scratch;
  SKIP_UNLESS(prepare(scratch), "perf cannot sample here");
  for (const std::string recorder : {"phost", "perf"}) {
    for (const std::string injector : {"phost", "perf"}) {
      for (const std::string reporter : {"phost", "perf"}) {
        CAPTURE(recorder, injector, reporter);
        CHECK_THAT(scratch.output(record_with(recorder)
                                      .append("-g -o - ./spin | ")
                                      .append(injector)
                                      .append(" inject -b | ")
                                      .append(reporter)
                                      .append(" report --stdio -i -")),
                   Contains("spin_here"));
      }
    }
  }
}

TEST_CASE("inject adds the build-ids of the objects that were hit, or of all") {
  const Scratch scratch;
  SKIP_UNLESS(prepare(scratch), "perf cannot sample here");
  scratch.output("LD_PRELOAD=libm.so.6 " + record_with("perf") +
                 "-B -D 10 -o bare ./spin; phost inject -b -i bare -o hit;"
                 "phost inject --buildid-all -i bare -o all; phost inject -b -i bare > piped");
  const std::string program = id_of(scratch, "spin") + " " + scratch.path("spin");
  CHECK(scratch.output("phost buildid-list -i bare").empty());
  for (const std::string tool : {"phost", "perf"}) {
    CAPTURE(tool);
    CHECK_THAT(scratch.output(tool + " buildid-list -i hit"),
               Contains(program) && !Contains("libm."));
    CHECK_THAT(scratch.output(tool + " buildid-list -i all"),
               Contains(program) && Contains("libm."));
    CHECK_THAT(scratch.output(tool + " buildid-list -i - < piped"), Contains(program));
  }
  CHECK_THAT(scratch.output("phost buildid-list -H -i all"),
             Contains(program) && !Contains("libm."));
  CHECK(scratch.output("perf script -i hit") == scratch.output("perf script -i bare"));

  // With its build-id, a recording is not fooled by another program at the same path.
  scratch.output(
      "phost buildid-cache -P; gcc -O0 -o spin \"$SOURCE\"/tests/cli/files/programs/spin.c");
  CHECK_THAT(scratch.output("phost script -i - < piped"),
             Contains("spin") && !Contains("spin_here"));
}

TEST_CASE("stacks pass through the vdso in a recording that does not identify it") {
  const Scratch scratch;
  SKIP_UNLESS(prepare(scratch), "perf cannot sample here");
  scratch.output(record_with("perf") + "-B --call-graph dwarf ./spin");
  CHECK(scratch.output("phost script --format json | jq -s -c '[.[] | "
                       "select(.stack[0].object == \"[vdso]\") | .stack_end] | unique'") ==
        "[\"complete\"]\n");
}

TEST_CASE("evlist and buildid-list print what perf prints") {
  const Scratch scratch;
  SKIP_UNLESS(prepare(scratch), "perf cannot sample here");
  scratch.output(record_with("perf") + "-e '{cpu-clock:u,page-faults:u}' -g ./spin");
  for (const std::string command :
       {" evlist", " evlist -g", " buildid-list", " buildid-list -i spin"}) {
    CAPTURE(command);
    const std::string rest = command + " | grep -v '^#' | sort";
    CHECK(scratch.output("phost" + rest) == scratch.output("perf" + rest));
  }
  // Later versions of perf also name the type and the config.
  const std::string attributes = " evlist -v | grep -o '{ sample_period.*'";
  CHECK(scratch.output("phost" + attributes) == scratch.output("perf" + attributes));
  CHECK(scratch.output("phost buildid-list -k") == scratch.output("perf buildid-list -k"));
}

TEST_CASE("buildid-cache adds, lists and removes, in perf's layout") {
  const Scratch scratch;
  const bool has_perf = prepare(scratch);
  const std::string first = id_of(scratch, "spin") + " " + scratch.path("spin") + "\n";
  scratch.output("phost buildid-cache --add spin");
  CHECK(scratch.output("phost buildid-cache --list") == first);
  if (has_perf) {
    CHECK(scratch.output("perf buildid-cache --list") == first);
  }
  const std::string rebuild =
      "gcc -O0 -Wl,--build-id=none -o spin \"$SOURCE\"/tests/cli/files/programs/spin.c; "
      "phost buildid-cache -a spin";
  CHECK(lines_of(scratch.output(rebuild + " -l")).size() == 2);
  CHECK(scratch.output("phost buildid-cache --remove spin -l") == first);
  CHECK_THAT(scratch.run("phost buildid-cache --remove spin").err,
             Contains("not in the build-id cache"));
  CHECK(scratch.output(rebuild + "; phost buildid-cache --purge spin -l").empty());
  CHECK(scratch.output(rebuild + "; phost buildid-cache --purge-all -l; find .debug -type f")
            .empty());
  CHECK_THAT(scratch.run("echo > text; phost buildid-cache -a text").err,
             Contains("not an ELF file"));
  CHECK_THAT(scratch.run("phost buildid-cache").err, Contains("nothing to do"));
}

TEST_CASE("a recording keeps its names when the program is gone") {
  const Scratch scratch;
  SKIP_UNLESS(prepare(scratch), "perf cannot sample here");
  const std::string id = id_of(scratch, "spin");
  SECTION("deleted after the run") { scratch.output(record_with("phost") + "./spin; rm spin"); }
  SECTION("deleted before it") {
    scratch.output("exec 7< spin; rm spin; " + record_with("phost") + "/proc/$$/fd/7; true");
  }
  CHECK_THAT(scratch.output("phost script"), Contains("spin_here"));
  CHECK_THAT(scratch.output("perf script"), Contains("spin_here"));
  CHECK(scratch.output(
            "phost buildid-cache --missing perf.data | grep -c -e spin -e vdso || true") == "0\n");
  CHECK_THAT(scratch.output("phost buildid-cache -P -M perf.data"), Contains(id));
}

TEST_CASE("perf's syscall recordings replay as syscalls, and perf trace reads phost's") {
  const Scratch scratch;
  SKIP_UNLESS(prepare(scratch), "perf cannot sample here");
  // perf mounts tracefs if it has to, so it gets a mount namespace of its own.
  SKIP_UNLESS(scratch.run("unshare -m perf record --no-bpf-event -e "
                          "raw_syscalls:sys_enter,raw_syscalls:sys_exit "
                          "-m 16M --call-graph dwarf -o theirs rmdir missing; test -s theirs")
                      .status == 0,
              "perf cannot record tracepoints here");
  CHECK(scratch.output("phost trace -i theirs -e rmdir --format json 2>&1 | grep '^{' | "
                       "jq -c '[.name, .errno, (.stack | length > 2)]'") ==
        "[\"rmdir\",\"ENOENT\",true]\n");
  SKIP_UNLESS(scratch.run("unshare -m perf trace -i theirs").status < 128,
              "this perf crashes on its own syscall recordings");
  scratch.run("phost trace record -o ours rmdir missing");
  CHECK_THAT(scratch.output("unshare -m perf trace -i ours 2>&1 | grep 'rmdir('"),
             Contains("ENOENT"));
}

TEST_CASE("a cut recording shows what it has, and fails with the offset") {
  const Scratch scratch;
  SKIP_UNLESS(prepare(scratch), "perf cannot sample here");
  // On one processor, or the mappings could lie behind the cut, in another one's records.
  scratch.output("taskset -pc 0 $$ >/dev/null; " + record_with(GENERATE("phost", "perf")) +
                 "-c 100000 ./spin; truncate -s $(($(stat -c %s perf.data) / 2)) perf.data");
  for (const std::string command : {"script", "report --stdio"}) {
    const Outcome outcome = scratch.run("phost " + command);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.out, Contains("spin_here") && Contains("task-clock:u"));
    CHECK_THAT(outcome.err, Contains("perf.data is cut or corrupt at offset"));
  }
}

TEST_CASE("memory stays flat on a long recording, with rounds or without") {
  const Scratch scratch;
  // One event of 64 bytes with no fields, and then 400 MiB of samples.
  scratch.write("start", std::string("PERFILE2\x10\0\0\0\0\0\0\0\x40\0\0\0\0\0\x48\0", 24) +
                             std::string(64, '\0'));
  std::string block;
  for (int i = 0; i < 128; ++i) {
    block += std::string("\x09\0\0\0\0\0\0\x20", 8) + std::string(8184, '\0');
  }
  scratch.write("block", block + GENERATE(std::string(), std::string("\x44\0\0\0\0\0\x08\0", 8)));
  SKIP_UNLESS(std::filesystem::exists("/usr/bin/time"), "GNU time is not installed");
  const Outcome outcome = scratch.run(
      "cat start $(yes block | head -400) | /usr/bin/time -o peak -f %M phost report --stats -i -");
  CHECK_THAT(outcome.out, Contains("SAMPLE events:      51200"));
  CHECK(std::stoi(scratch.read("peak")) < 200'000);
}

TEST_CASE("an address in a virtual machine is not looked up in the process that runs it") {
  // An event that samples the address and the thread, a mapping, and a sample in each mode.
  CHECK(Scratch().output(R"sh(perl -e '
      print pack("a8 Q< Vvv VV x8 Q<2 x32", "PERFILE2", 16, 64, 0, 72, 1, 64, 1, 3);
      print pack("Vvv VV Q<3 a8", 1, 2, 48, 7, 7, 4096, 4096, 0, "/qemu");
      print pack("Vvv Q< VV", 9, $_, 24, 4100, 7, 7) for 2, 5' >input
      phost script -i input -F ip,dso | xargs)sh") == "1004 (/qemu) 1004 ([unknown])\n");
}

TEST_CASE("a recording past a limit is refused within little memory and time") {
  SKIP_UNLESS(!is_sanitized(), "AddressSanitizer cannot start under a cap on memory");
  const auto [script, problem] = GENERATE(table<std::string, std::string>({
      // A compressed record of 30 KB that holds 320 MB.
      {R"(perl -e 'print pack("Vvv", 200, 0, 32768), "\0" x 32760 for 1 .. 10000' | zstd -1 >packed
          perl -e 'print pack("a8 Q< Vvv x64 Vvv", "PERFILE2", 16, 64, 0, 72, 81, 0, 8 + -s "packed")' |
            cat - packed >input)",
       "compressed record passes the limit"},
      {R"(head -c 9 /dev/zero | zstd --long=30 --no-content-size >packed
          perl -e 'print pack("a8 Q< Vvv x64 Vvv", "PERFILE2", 16, 64, 0, 72, 81, 0, 8 + -s "packed")' |
            cat - packed >input)",
       "too much memory"},
      // A sparse file, whose one event has 8 GB of ids.
      {R"(perl -e 'print pack("a8 Q<6 x48 x64 Q<2", "PERFILE2", 104, 80, 104, 80, 184, 8, 0, 8e9)' >input
          truncate -s 9G input)",
       "bytes of header"},
  }));
  const Outcome outcome = Scratch().run(script + "\nulimit -v 600000 -t 10; phost script -i input");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, Contains(problem) && Contains("at offset"));
}

TEST_CASE("every public recording gives its listed number of samples") {
  const std::string folder = source_path("../shared/recordings");
  SKIP_UNLESS(std::filesystem::exists(folder), "../shared/recordings is absent");
  const Scratch scratch;
  const std::string rows = "cd '" + folder + "'; tail -n +2 INDEX.tsv | ";
  CHECK(scratch.output(rows + "while read -r name rest; do phost script -i $name --format json |"
                              " grep -c '^{\"type\":\"event\"' || exit; done") ==
        scratch.output(rows + "awk -F '\\t' '{ print $2 * (/two events each/ ? 2 : 1) }'"));
  CHECK_THAT(scratch.run("phost script -i '" + folder + "'/*.throttled-3.4.data").err,
             Contains("the kernel paused sampling once"));
}

}  // namespace
}  // namespace phost::test
