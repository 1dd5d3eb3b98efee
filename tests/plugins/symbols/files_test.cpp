// Which file stands for an object, and where its debug information is found.
#include <fcntl.h>
#include <sys/auxv.h>

#include <elf-object/locator.hpp>
#include <elf-object/regular_file.hpp>

#include "namer.hpp"
#include "support/test.hpp"

using namespace phost;
using namespace phost::test;

namespace {

// ./whole, the same stripped as ./a, and its debug information as ./a.debug. ./other is another
// build, with ./other.debug. $id is "ab/cdef...".
const std::string split_build = builders + R"sh(
split() { objcopy --only-keep-debug a "$1.debug"; cp a whole; strip a; }
nested g++ -g -O1 -fno-omit-frame-pointer $FLAGS; split other; mv whole other
nested g++ -g $FLAGS; split a
id=$(readelf -n whole | sed -nE 's#.*Build ID: (..)#\1/#p')
put() { mkdir -p "$(dirname "$2")"; mv "$1" "$2"; }
link() { objcopy --add-gnu-debuglink=a.debug a; }
)sh";

phost_build_id build_id_of(const std::string& path) {
  return elf::File::open(elf::open_regular(path), path)->build_id();
}

}  // namespace

TEST_CASE("debug files are found by build-id and by link, and only the right ones") {
  const auto [flags, script, found] = GENERATE(table<std::string, std::string, bool>({
      {"", "put a.debug debug/.build-id/$id.debug", true},
      {"", "put a.debug root/usr/lib/debug/.build-id/$id.debug", true},
      {"", "put a.debug cache/.build-id/$id/debug", true},
      {"", "link", true},
      {"", "link; put a.debug debug/$PWD/a.debug", true},
      {"-Wl,--build-id=none", "link; put a.debug .debug/a.debug", true},
      {"", "put other.debug debug/.build-id/$id.debug", false},
      {"", "link; mv other.debug a.debug", false},
      {"-Wl,--build-id=none", "link; mv other.debug a.debug", false},
      {"", "link; rm a.debug; mkfifo a.debug", false},
      {"-Wl,--build-id=none", "link; truncate -s 8T a.debug", false},
  }));
  INFO(flags << " " << script);
  Namer namer;
  namer.output("FLAGS=" + flags + "; mkdir root; " + split_build + script);
  set_setting("symbols.debug-dirs", namer.path("debug"));
  const Descriptor root(open(namer.path("root").c_str(), O_PATH));
  const Descriptor file = elf::open_regular(namer.path("a"));
  phost_object& object = namer.object("a");
  object.fd = file.get();
  object.root_fd = root.get();
  CHECK(namer.chain(object, "whole", "second_mark") == (found ? whole_chain : "?"));
}

TEST_CASE("a recorded file is used only if it is of the recorded build") {
  const auto [script, found] = GENERATE(table<std::string, bool>({
      {"cp whole a", true},
      {"cp other a; cp whole copy; put copy cache/.build-id/$id/elf", true},
      {"rm a; cp whole copy; put copy symfs/$PWD/a", true},
      {"cp other a", false},
      {"rm a; put other cache/.build-id/$id/elf", false},
      {"rm a; mkfifo a", false},
  }));
  INFO(script);
  Namer namer;
  namer.output(split_build + script);
  set_setting("symbols.symfs", namer.path("symfs"));
  phost_object& object = namer.object("a");
  object.build_id = build_id_of(namer.path("whole"));
  CHECK(namer.chain(object, "whole", "second_mark") == (found ? whole_chain : "?"));
}

TEST_CASE("without a build-id, nothing stands in for a file") {
  Namer namer;
  namer.output(builders + "nested g++ -g; cp a whole");
  const Descriptor file = elf::open_regular(namer.path("a"));
  phost_object& opened = namer.object("a");
  opened.fd = file.get();
  opened.modified_ns = elf::File::borrow(file.get(), "a")->modified_ns();

  SECTION("its descriptor outlasts its name") {
    namer.output("rm a");
    CHECK(namer.chain(opened, "whole", "second_mark") == whole_chain);
  }
  SECTION("not what overwrote it") {
    namer.output("cp whole a; touch -d tomorrow a");
    CHECK(namer.chain(opened, "whole", "second_mark") == "?");
  }
  SECTION("not what took its name") {
    CHECK(namer.chain(namer.object("a (deleted)"), "whole", "second_mark") == "?");
    phost_object& unopened = namer.object("a");
    unopened.flags = PHOST_OBJECT_LIVE;
    CHECK(namer.chain(unopened, "whole", "second_mark") == "?");
  }
  SECTION("what was read survives the file's truncation") {
    CHECK(namer.chain(opened, "whole", "second_mark") == whole_chain);
    namer.output(": >a");
    CHECK_THAT(namer.chain(opened, "whole", "first_mark"), Catch::StartsWith("first::inner"));
  }
  SECTION("a link in a container does not lead out of it") {
    namer.output("mkdir root; ln -s $PWD/a root/link");
    const Descriptor root(open(namer.path("root").c_str(), O_PATH));
    phost_object& linked = namer.object("/link");
    linked.root_fd = root.get();
    CHECK(namer.chain(linked, "whole", "second_mark") == "?");
  }
}

TEST_CASE(".gnu_debugdata names the functions of a stripped file") {
  Namer namer;
  namer.output(split_build +
               "strip -g a.debug -o mini; xz mini; objcopy --add-section .gnu_debugdata=mini.xz a");
  CHECK(namer.chain(namer.object("a"), "whole", "second_mark") == "second::outer");
}

TEST_CASE("phost's own vdso stands for a live one of its kind only") {
  Namer namer;
  phost_object& live = namer.object("[vdso]", PHOST_OBJECT_VDSO);
  live.flags = PHOST_OBJECT_LIVE;
  const std::unique_ptr<elf::File> image = elf::Locator(host()).open(live, sizeof(void*));
  REQUIRE(image);
  std::string bytes(image->size(), '\0');
  image->read(0, {reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()});
  namer.write("vdso", bytes);
  const uint64_t offset = namer.offset_of(
      "vdso", std::stoull(namer.output("nm -D vdso | grep -m1 clock_gettime"), nullptr, 16));
  const auto name_in = [&](const phost_object& object, uint64_t start) {
    const char* name = namer.locations({start + offset, offset, &object})[0].symbol;
    return std::string(name != nullptr ? name : "?");
  };
  const uint64_t start = getauxval(AT_SYSINFO_EHDR);
  CHECK_THAT(name_in(live, start), Catch::EndsWith("clock_gettime"));

  phost_object& compat = namer.object("[vdso]", PHOST_OBJECT_VDSO);
  compat.flags = PHOST_OBJECT_LIVE;
  CHECK(name_in(compat, 0xf7f00000) == "?");
  CHECK(name_in(namer.object("[vdso]", PHOST_OBJECT_VDSO), start) == "?");
  phost_object& recorded = namer.object("[vdso]", PHOST_OBJECT_VDSO);
  recorded.build_id = image->build_id();
  CHECK_THAT(name_in(recorded, start), Catch::EndsWith("clock_gettime"));
}

TEST_CASE("debuginfod supplies what is missing, and only when DEBUGINFOD_URLS is set") {
  SKIP_UNLESS(have_program("debuginfod"), "debuginfod is not installed");
  Namer namer;
  // The server listens on every address, so it gets a network of its own, with only a loopback.
  SKIP_UNLESS(namer.run("unshare -rn true").status == 0, "cannot make a network namespace");
  namer.write("inside", R"sh(set -e
    ip link set lo up
    debuginfod -d db -p 8002 -t 0 -g 0 -c 1 -F served >log 2>&1 &
    trap "kill $!" EXIT
    url=http://127.0.0.1:8002
    export DEBUGINFOD_CACHE_PATH=$PWD/client no_proxy='*'
    for file in served/*; do
      until rm -rf client; DEBUGINFOD_URLS=$url debuginfod-find debuginfo "$PWD/$file" >found 2>&1
      do sleep 0.1; done
    done
    rm -rf client
    nm whole | awk '/second_mark/ { print $1 }' >address
    "$1" a <address >without
    [ ! -e client ]
    DEBUGINFOD_URLS=$url "$1" a <address >with)sh");
  namer.output(builders + R"sh(nested g++ -g; cp a whole; cp a b; dwz -m c -M /nowhere/c a b
    mkdir served; objcopy --only-keep-debug a served/a.debug; mv c served; strip a
    unshare -rn bash inside )sh" +
               build_path("tests/bin/symbolize"));
  CHECK(namer.read("without") == "??\n??:0\n\n");
  CHECK(namer.output("sed 's#.*/##' with | xargs") ==
        "second::inner<int> nested.cpp:101 second::middle nested.cpp:202 "
        "second::outer nested.cpp:303\n");
}
