// `phost trace --format strace` against strace itself. The script `compare` says what is masked.
#include <algorithm>

#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost::test;

namespace {

struct Comparison {
  size_t lines;
  std::vector<std::string> only_strace;
  std::vector<std::string> only_phost;

  [[nodiscard]] size_t different() const { return std::max(only_strace.size(), only_phost.size()); }
};

Comparison compare(const Scratch& scratch, const std::string& command,
                   const std::string& option = "", const std::string& before = "") {
  scratch.write("command", command);
  const auto printed = lines_of(scratch.output(before + "\n\"$SOURCE/tests/cli/strace/compare\" " +
                                               option + " \"$(cat command)\""));
  Comparison comparison = {std::stoul(printed.at(0))};
  for (size_t i = 1; i < printed.size(); ++i) {
    (printed[i][0] == '<' ? comparison.only_strace : comparison.only_phost)
        .push_back(printed[i].substr(2));
  }
  return comparison;
}

// Serves the scratch folder on a free port of loopback, which it exports as $PORT.
constexpr const char* web_server = R"(
  coproc /usr/bin/python3 -u -m http.server --bind 127.0.0.1 0 2>/dev/null
  trap "kill $COPROC_PID" EXIT
  read -r _ _ _ _ _ PORT _ <&"${COPROC[0]}"
  export PORT)";

struct Program {
  const char* command;
  const char* before = "";
};

constexpr Program programs[] = {
    {"ls -laR ../tree"},
    {"cp -a ../tree copy"},
    {"du -a ../tree"},
    {"stat ../tree/a/notes /dev/null"},
    {"dd if=../numbers of=copy bs=4k conv=fsync status=none"},
    {"sort -n ../numbers"},
    {"find ../tree -name '*s' -newer ../numbers -ls"},
    {"grep -rn note ../tree"},
    {"sed s/1/x/ ../numbers"},
    {"gzip -c ../numbers"},
    {"tar cf tree.tar -C .. tree"},
    {"tar xf ../tree.tar"},
    {"git -C ../tree log --stat"},
    {"git -C ../tree --no-optional-locks status"},
    {"bash -c 'for i in 1 2; do (echo $i > file); done; read -r x < file; ulimit -n; umask'"},
    {"/usr/bin/python3 -c 'import json, os, subprocess; subprocess.run([\"true\"]); os.uname()'"},
    {"perl -e 'opendir(D, \"../tree\"); print sort readdir D; select(undef, undef, undef, 0.01)'"},
    {"gcc -O2 -o threads $SOURCE/tests/cli/strace/programs/threads.c"},
    {"../threads"},
    {"../threads32"},
    {"curl -sS --noproxy '*' http://127.0.0.1:$PORT/numbers -o fetched", web_server},
};

bool has_any(const std::string& line, const std::vector<std::string>& parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](const std::string& part) { return line.contains(part); });
}

}  // namespace

TEST_CASE("99% of the lines for real programs are strace's") {
  SKIP_UNLESS(have_program("strace"), "strace is the reference");
  const Scratch scratch;
  scratch.output(R"(
    seq 3000 > numbers
    mkdir -p tree/a/b && echo note > tree/a/notes && cp numbers tree/a/b && ln -s a/notes tree/link
    git -C tree init -q --template= && git -C tree add .
    git -C tree -c user.name=test -c user.email=test@localhost commit -qm first
    tar cf tree.tar tree
    gcc -o threads "$SOURCE/tests/cli/strace/programs/threads.c"
    $GCC32 -o threads32 "$SOURCE/tests/cli/strace/programs/threads.c")");

  size_t lines = 0;
  size_t different = 0;
  std::string report;
  for (const Program& program : programs) {
    const Comparison comparison = compare(scratch, program.command, "", program.before);
    INFO(program.command);
    CHECK(comparison.lines > 50);
    lines += comparison.lines;
    different += comparison.different();
    for (const auto* side : {&comparison.only_strace, &comparison.only_phost}) {
      for (const std::string& line : *side) {
        report += (side == &comparison.only_strace ? "< " : "> ") + line.substr(0, 300) + '\n';
      }
    }
  }
  INFO(report);
  CHECK(different * 100 <= lines);
}

TEST_CASE("rarer calls with real structures print as strace prints them") {
  SKIP_UNLESS(have_program("strace"), "strace is the reference");
  struct Run {
    const char* program;
    const char* compiler;
    const char* trace_option;
    std::vector<std::string> known;  // parts of the lines that docs/decoding.md says differ
  };
  const Run run = GENERATE(values<Run>({
      {"files", "gcc", ""},
      {"sockets", "gcc", ""},
      {"processes", "gcc", ""},
      {"files", "$GCC32", "", {"FS_IOC32_GETFLAGS"}},
      {"sockets", "$GCC32", "", {"}, 12) = 32", "MSG_DONTWAIT) = 36", "SO_PEERCRED", "SO_LINGER"}},
      {"processes", "$GCC32", "", {"ipc(", "msgsnd(", "semtimedop(", "shmget("}},
      {"files", "gcc", "-v", {"TCGETS"}},
      {"processes", "gcc", "-v"},
  }));
  INFO(run.program << ' ' << run.compiler << ' ' << run.trace_option);
  const Scratch scratch;
  scratch.output(std::string(run.compiler) +
                 " -w -D_GNU_SOURCE -o program \"$SOURCE/tests/cli/strace/programs/" + run.program +
                 ".c\"");
  Comparison comparison = compare(scratch, "../program", run.trace_option);
  CHECK(comparison.lines > 100);
  std::vector<std::string> known = run.known;
  // phost shows the members of epoll's data as strace 6.1 does. Later versions show one number.
  if (std::ranges::any_of(comparison.only_strace, [](const std::string& line) {
        return has_any(line, {"EPOLLIN, data=0x"});
      })) {
    known.emplace_back("{events=EPOLLIN");
  }
  for (auto* side : {&comparison.only_strace, &comparison.only_phost}) {
    std::erase_if(*side, [&](const std::string& line) { return has_any(line, known); });
  }
  CHECK(comparison.only_phost == comparison.only_strace);
}
