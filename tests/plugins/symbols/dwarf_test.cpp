// Inlined calls and lines, from every form of debug information, against llvm-symbolizer.
#include <random>

#include "answers.hpp"
#include "namer.hpp"
#include "support/test.hpp"

using namespace phost::test;

namespace {

struct Agreement {
  size_t inlined = 0;  // addresses in inlined code
  size_t differing = 0;
  std::string example;
};

// The outermost function's name is left out, because llvm-symbolizer chooses among aliases in
// another way.
Agreement compare(const Scratch& scratch, const std::string& file, const std::string& reference,
                  size_t count, const std::string& names = "linkage") {
  const auto [ours, theirs] = name_random_addresses(scratch, file, reference, count, names);
  Agreement agreement;
  for (size_t i = 0; i < count; ++i) {
    Answer one = ours[i];
    Answer other = theirs[i];
    agreement.inlined += other.size() > 2 ? 1 : 0;
    for (Answer* answer : {&one, &other}) {
      answer->erase(answer->end() - 2);
      // With no line, llvm-symbolizer gives the name of a symbol table's STT_FILE.
      answer->back() = answer->back().ends_with(":0") ? "" : answer->back();
    }
    if (one != other) {
      ++agreement.differing;
      agreement.example =
          Catch::Detail::stringify(ours[i]) + " is not " + Catch::Detail::stringify(theirs[i]);
    }
  }
  return agreement;
}

// Each leaves ./a, and ./whole for llvm-symbolizer and nm if they cannot read ./a.
struct Form {
  const char* title;
  const char* script;
};

constexpr Form forms[] = {
    {"gcc, DWARF 5", "nested g++ -g"},
    {"gcc, DWARF 4, not PIE", "nested g++ -gdwarf-4 -no-pie"},
    {"gcc, DWARF 3", "nested g++ -gdwarf-3"},
    {"gcc, 64-bit DWARF", "nested g++ -g -gdwarf64"},
    {"gcc, 32-bit code", "nested $GCC32 -g -gz"},
    {"clang, DWARF 5", "nested clang++ -g -ffunction-sections -fuse-ld=lld"},
    {"clang, DWARF 4", "nested clang++ -gdwarf-4"},
    {"gcc and clang together",
     "nested clang++ -g; mv second.o clang.o; nested g++ -g; g++ first.o clang.o -o a"},
    {"gcc's LTO", "nested g++ -g -flto"},
    {"clang's LTO", "nested clang++ -g -flto -fuse-ld=lld -Wl,-u,_ZN6second5outerEi"},
    {"zlib", "nested g++ -g; mv a whole; objcopy --compress-debug-sections=zlib whole a"},
    {".zdebug", "nested g++ -g; mv a whole; objcopy --compress-debug-sections=zlib-gnu whole a"},
    {"zstd", "nested g++ -g; mv a whole; objcopy --compress-debug-sections=zstd whole a"},
    {"dwz", "nested g++ -g; cp a whole; cp a b; mkdir shared; dwz -m shared/c -M shared/c a b"},
    {"gcc's .dwo", "nested g++ -g; mv a whole; nested g++ -g -gsplit-dwarf"},
    {"gcc's .dwo, DWARF 4", "nested g++ -g; mv a whole; nested g++ -gdwarf-4 -gsplit-dwarf"},
    {"clang's .dwo", "nested clang++ -g; mv a whole; nested clang++ -g -gsplit-dwarf"},
    {"clang's .dwo, DWARF 4",
     "nested clang++ -g; mv a whole; nested clang++ -gdwarf-4 -gsplit-dwarf "
     "-fsplit-dwarf-inlining"},
    {".dwo files that moved with the program",
     "mkdir old; (cd old; nested clang++ -g; mv a whole; nested clang++ -g -gsplit-dwarf);"
     "mv old/* ."},
    {"GNU's .dwp",
     "nested g++ -g; mv a whole; nested g++ -gdwarf-4 -gsplit-dwarf; dwp -o a.dwp *.dwo; rm *.dwo"},
    {"DWARF 5's .dwp",
     "nested clang++ -g; mv a whole; nested clang++ -g -gsplit-dwarf; llvm-dwp -o a.dwp *.dwo;"
     "rm *.dwo"},
};

}  // namespace

TEST_CASE("every form of debug information gives the inlined calls and their lines") {
  for (const Form& form : forms) {
    INFO(form.title);
    Namer namer;
    namer.output(builders + form.script + "; [ -e whole ] || cp a whole");
    CHECK(namer.chain(namer.object("a"), "whole", "second_mark") == whole_chain);
    const Agreement agreement = compare(namer, "a", "whole", 1000);
    INFO(agreement.example);
    CHECK(agreement.inlined > 100);
    CHECK(agreement.differing == 0);
  }
}

TEST_CASE("Debian's programs agree with llvm-symbolizer on 99.9% of addresses") {
  // glibc's linkage names are assembler labels such as __GI_read.
  const auto [package, file, names] = GENERATE(table<std::string, std::string, std::string>({
      {"libc6-dbg", "$(realpath $(cc -print-file-name=libc.so.6))", "short"},
      {"python3-dbg", "$(realpath /usr/bin/python3)", "linkage"},
      {"libitpp8v5-dbg", "$(realpath $(cc -print-file-name=libitpp.so.8))", "linkage"},
  }));
  const Scratch scratch;
  SKIP_UNLESS(scratch.run("dpkg -s " + package).status == 0, package + " is not installed");
  const Agreement agreement = compare(scratch, file, file, 10'000, names);
  INFO(package << ": " << agreement.example);
  CHECK(agreement.inlined > 1000);
  CHECK(agreement.differing <= 10);
}

TEST_CASE("the caller chooses how much detail it gets") {
  Namer namer;
  namer.output(builders + "nested g++ -g");
  const uint64_t mark = namer.address_of("a", "second_mark");
  const uint64_t start = namer.address_of("a", "_ZN6second5outerEi");
  const uint64_t offset = namer.offset_of("a", mark);
  const phost_frame frame = {mark, offset, &namer.object("a")};

  const auto calls = namer.locations(frame, PHOST_RESOLVE_INLINES);
  REQUIRE(calls.size() == 3);
  CHECK(calls[0].file == nullptr);
  CHECK(calls[0].symbol_offset == mark - start);

  const auto line = namer.locations(frame, PHOST_RESOLVE_LINES);
  REQUIRE(line.size() == 1);
  CHECK(line[0].symbol == std::string("second::outer"));
  CHECK(line[0].line == 101);

  const auto cut = namer.locations(frame, PHOST_RESOLVE_INLINES, 0, 2);
  REQUIRE(cut.size() == 2);
  CHECK(cut[0].symbol == std::string("second::inner<int>"));
  CHECK(cut[1].symbol == std::string("second::outer"));

  // A return address belongs to the instruction before it.
  const auto returned = namer.locations({mark + 1, offset + 1, frame.object, PHOST_FRAME_RETURN},
                                        PHOST_RESOLVE_LINES);
  CHECK(returned[0].line == 101);
  CHECK(returned[0].symbol_offset == mark + 1 - start);
}

TEST_CASE("a function that the linker discarded lends its lines to no other") {
  Namer namer;
  // Its debug information stays at address 0, and is long enough to cover the real code.
  namer.output(R"sh(
    { echo 'volatile int v; void unused(void) {'; seq -f 'v = %g;' 2000; echo '}'
      echo '#line 7000'; echo 'int main(void) { v = 1; v = 2; v = 3; return v; }'; } >gc.c
    gcc -O1 -g -fpie -pie -ffunction-sections -Wl,--gc-sections gc.c -o a)sh");
  const phost_object& object = namer.object("a");
  const uint64_t start = namer.offset_of("a", namer.address_of("a", "main"));
  for (uint64_t offset = start; offset < start + 24; ++offset) {
    CHECK(namer.locations({offset, offset, &object}, PHOST_RESOLVE_LINES)[0].line == 7000);
  }
  CHECK(namer.chain(object, "a", "_start") == "_start");
}

TEST_CASE("a missing, stale or blocking .dwo or dwz file costs only what it holds") {
  Namer namer;
  const std::string damage =
      GENERATE("rm second.dwo", "cp first.dwo second.dwo", "rm second.dwo; mkfifo second.dwo");
  namer.output(builders + "nested g++ -g -gsplit-dwarf; " + damage + R"(
    cp a split; nested g++ -g; cp a b; dwz -m c -M $PWD/c a b; rm c; mkfifo c)");
  CHECK(namer.chain(namer.object("split"), "split", "second_mark") ==
        "second::outer nested.cpp:101");
  CHECK_THAT(namer.chain(namer.object("a"), "a", "second_mark"),
             Catch::EndsWith("second::outer nested.cpp:303"));
}

TEST_CASE("a corrupt file costs its own frames only") {
  Namer namer;
  const std::string build =
      GENERATE("nested g++ -g", "nested clang++ -g", "nested g++ -g -gz",
               "nested clang++ -g -gsplit-dwarf; llvm-dwp -o a.dwp *.dwo; rm *.dwo");
  namer.output(builders + build + "; cp a good; [ ! -e a.dwp ] || cp a.dwp good.dwp");
  const std::string victim = build.contains("dwp") ? "a.dwp" : "a";
  const std::string intact = namer.read(victim);
  const uint64_t mark = namer.offset_of("a", namer.address_of("a", "second_mark"));
  const uint32_t detail = PHOST_RESOLVE_INLINES | PHOST_RESOLVE_LINES;

  std::mt19937 random(6);
  size_t harmed = 0;
  for (int round = 0; round < 150; ++round) {
    std::string bytes = intact;
    for (int i = 0; i < 60; ++i) {
      bytes[random() % bytes.size()] = static_cast<char>(random());
    }
    bytes.resize(round % 10 == 0 ? random() % bytes.size() : bytes.size());
    namer.write(victim, bytes);
    namer.restart();
    const phost_object& object = namer.object("a");
    size_t ill_formed = 0;
    for (uint64_t offset = mark - 0x400; offset < mark + 0x200; offset += 5) {
      ill_formed += namer.locations({offset, offset, &object}, detail).back().inlined;
    }
    REQUIRE(ill_formed == 0);
    harmed += namer.locations({mark, mark, &object}, detail).size() != 3 ? 1 : 0;
  }
  CHECK(harmed > 10);
  CHECK(namer.chain(namer.object("good"), "good", "second_mark") == whole_chain);
}
