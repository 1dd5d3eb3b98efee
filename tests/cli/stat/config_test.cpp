#include <unistd.h>

#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost::test;
using Catch::Contains;

TEST_CASE_METHOD(Scratch, "config reads and writes files as perf does") {
  SKIP_UNLESS(have_program("perf"), "it takes perf");
  write(".phostconfig",
        "# mine\r\n\r\n  [Call-Graph]  \r\n\trecord-mode=dwarf ; why\r\n"
        "[buildid]\r\n  dir   =   \"/a #b \\\"c\\\"\"  # where\r\n[other]\r\nlast = x y");
  const std::string expected =
      "buildid.dir=/a #b \"c\"\ncall-graph.record-mode=dwarf\nother.last=x y\n";
  const std::string perf = "PERF_CONFIG=.phostconfig perf config -l | sort";
  CHECK(output("phost config --user -l") == expected);
  CHECK(output(perf) == expected);

  output("phost config call-graph.record-mode=fp other.last= 'new.name=a;b\\c' buildid.x=1");
  CHECK(output("phost config --user") == output(perf));
  CHECK(output("phost config new.name other.last Call-Graph.record-mode") ==
        "new.name=a;b\\c\ncall-graph.record-mode=fp\n");
  CHECK(
      read(".phostconfig").starts_with("# mine\r\n\r\n  [Call-Graph]  \r\n\trecord-mode = fp\r\n"));

  output("rm .phostconfig; perf config a.b=1 c.d=two");
  CHECK(output("PHOST_CONFIG=.perfconfig phost config -l") == "a.b=1\nc.d=two\n");
}

TEST_CASE_METHOD(Scratch, "a no-break space around a value is a space") {
  write(".phostconfig", "[x]\ny\u00a0=\u00a0one\u00a0two\u00a0\n");
  CHECK(output("phost config x.y") == "x.y=one\u00a0two\n");
}

TEST_CASE_METHOD(Scratch, "config names the place of a mistake, and changes nothing") {
  const std::pair<std::string, const char*> files[] = {
      {"[a]\n\nb c\n", "line 3"},
      {"[a\n", "line 1"},
      {"b = 1\n", "section.name"},
      {"[a]\nb = \"c\n", "quote"},
      {std::string("[\0a\0]\0", 6), "UTF-8"},
      {"[unwind]\nstitch-lbr = maybe\n", "unwind.stitch-lbr"},
      {std::string(1 << 21, '#'), "1 MiB"},
  };
  for (const auto& [text, cause] : files) {
    write(".phostconfig", text);
    const Outcome outcome = run("phost list sw");
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains(".phostconfig") && Contains(cause));
  }
  CHECK_THAT(run("rm .phostconfig; mkfifo .phostconfig; phost list sw").err, Contains("regular"));
  output("rm .phostconfig");
  for (const std::string words :
       {"a.b=1 c=2", "a.b=1 call-graph.dump-size=big", "$'a.b=1\\n[c]'"}) {
    CHECK(run("phost config " + words).status == 1);
    CHECK(run("test -e .phostconfig").status == 1);
  }
  CHECK_THAT(run("phost config buildid.dri=/x").err, Contains("did you mean 'buildid.dir'"));
}

TEST_CASE_METHOD(Scratch, "the user's settings hide the system's") {
  SKIP_UNLESS(run("unshare -m mount -t tmpfs none /etc").status == 0, "it takes root");
  CHECK(output(R"sh(unshare -m bash -ec '
    mount -t tmpfs -o mode=755 none /etc
    phost config --system a.both=system a.one=system a.undone=system
    printf "[a]\nboth = user\nundone =\n" >.phostconfig
    phost config -l; echo; phost config --system a.both; phost config --user a.one
    stat -c %a /etc/phostconfig')sh") == "a.both=user\na.one=system\n\na.both=system\n644\n");
}

TEST_CASE_METHOD(Scratch, "with privilege, a file that another user can write is ignored") {
  SKIP_UNLESS(geteuid() == 0, "it takes root");
  for (const std::string spoil : {"chmod g+w home/.phostconfig", "chown 65534 home/.phostconfig",
                                  "chown 65534 home", "chmod o+w home"}) {
    CAPTURE(spoil);
    const std::string config = "; HOME=$PWD/home phost config ";
    CHECK(output("rm -rf home; mkdir -m 755 home" + config + "a.b=c a.b") == "a.b=c\n");
    const Outcome outcome = run(spoil + config + "-l");
    CHECK(outcome.status == 0);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, Contains("another user can write"));
    CHECK(run(":" + config + "a.b=d").status == 1);
  }
}

TEST_CASE_METHOD(Scratch, "settings change the defaults, and options override them") {
  SKIP_UNLESS(geteuid() == 0, "it takes root");
  output("cc -O1 -pthread -o counted $SOURCE/tests/cli/stat/programs/counted.c");
  const std::string record = "phost record -e faults:u -c 20 ";

  output("phost config 'buildid.dir=~/cache'; " + record + "./counted 200");
  CHECK(output("find cache -name elf -path '*/counted/*' | wc -l") == "1\n");
  CHECK(run("test -e .debug").status == 1);

  const std::string named = " | grep -cw work || :";
  output("rm -r cache; mkdir root; cp --parents $PWD/counted root; mv counted kept");
  CHECK(output("phost script -i perf.data" + named) == "0\n");
  CHECK(output("phost config symbols.symfs=$PWD/root; phost script -i perf.data" + named) != "0\n");
  CHECK(output("phost script -i perf.data --symfs /usr" + named) == "0\n");

  output("phost config symbols.symfs= call-graph.record-mode=sideways");
  CHECK_THAT(run(record + "-g ./kept 1").err, Contains("'sideways' unwinding"));
  CHECK(run(record + "./kept 1").status == 0);
  const std::string ends =
      record +
      "-g ./kept 200; phost script -i perf.data --format json |"
      "jq -r 'select(.stack[0].symbol == \"work\") | .stack_end == \"complete\"' | sort -u";
  CHECK(output("phost config call-graph.record-mode=dwarf; " + ends) == "true\n");
  CHECK(output("phost config call-graph.dump-size=8; " + ends) == "false\n");

  output("phost config unwind.style=guesswork");
  CHECK_THAT(run(record + "-g ./kept 1").err, Contains("guesswork"));
  CHECK(run(record + "-g --unwind-style libdw ./kept 1").status == 0);
}
