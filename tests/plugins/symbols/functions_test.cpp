// Symbol tables: from an address to a name, and from a name to where a probe goes.
#include <dlfcn.h>

#include <filesystem>

#include "namer.hpp"
#include "support/test.hpp"

using namespace phost;
using namespace phost::test;
using Texts = std::vector<std::string>;

namespace {

// ./my-tool needs lib/libouter.so, which needs lib/libkinds.so.1.
const std::string libraries = builders + R"sh(
mkdir lib; echo 'V1 { }; V2 { } V1;' >versions
kinds lib/libkinds.so.1 -DLIBRARY -shared -fpic -Wl,--version-script=versions,-soname,libkinds.so.1
kinds lib/libkinds-extra.so -shared -fpic
keep=-Wl,--no-as-needed,-rpath-link,lib
kinds lib/libouter.so -shared -fpic $keep -Llib -lkinds-extra -l:libkinds.so.1 '-Wl,-rpath,$ORIGIN'
kinds my-tool $keep -Llib -louter '-Wl,-rpath,${ORIGIN}/lib'
)sh";

std::string site_of(const Namer& namer, const std::string& file, const std::string& symbol) {
  return namer.path(file) + "+" +
         std::to_string(namer.offset_of(file, namer.address_of(file, symbol)));
}

// Where a function that this process has loaded is in its file.
std::pair<std::string, uint64_t> loaded_place(const Namer& namer, const char* function) {
  Dl_info library{};
  const void* code = dlsym(dlopen("libc.so.6", RTLD_NOW), function);
  REQUIRE(dladdr(code, &library) != 0);
  const std::string path = std::filesystem::canonical(library.dli_fname);
  return {path, namer.offset_of(
                    path, static_cast<const char*>(code) - static_cast<char*>(library.dli_fbase))};
}

Error failure_of(Namer& namer, const std::string& object, const std::string& function) {
  try {
    namer.sites(object, "my-tool", function);
  } catch (const Error& error) {
    return error;
  }
  return {PHOST_OK, "it was found"};
}

}  // namespace

TEST_CASE("an address has its own function's name or none") {
  Namer namer;
  namer.output(builders + "kinds a -rdynamic; strip a -o stripped");
  const auto name_at = [&](const std::string& file, const std::string& symbol, uint64_t past) {
    return namer.name(namer.object(file),
                      namer.offset_of("a", namer.address_of("a", symbol)) + past);
  };
  CHECK(name_at("a", "hidden_work", 1) == "hidden_work");
  CHECK(name_at("a", "__internal_name", 1) == "public_name");
  CHECK(name_at("a", "sized", 0) == "sized");
  CHECK(name_at("a", "sized", 8) == "?");
  CHECK(name_at("a", "unsized", 8) == "unsized");
  CHECK(name_at("stripped", "__internal_name", 1) == "public_name");
  CHECK(name_at("stripped", "hidden_work", 1) == "?");
  CHECK(name_at("stripped", "unsized", 8) == "?");
  CHECK(namer.name(namer.object("a"), UINT64_MAX) == "?");
}

TEST_CASE("libc's functions have the names that programs call them by") {
  Namer namer;
  for (const char* function :
       {"inet_pton", "getaddrinfo", "write", "read", "open", "malloc", "free", "fopen", "puts",
        "lseek", "_exit", "fork", "__libc_start_main"}) {
    const auto [path, offset] = loaded_place(namer, function);
    CHECK(namer.name(namer.object(path), offset + 1) == function);
  }
}

TEST_CASE("mangled names read as perf prints them") {
  const std::string long_name(1500, 'n');
  // Each pair doubles the length of the name.
  std::string bomb = "_Z1fI1aS_IS0_S0_E";
  for (const char digit : std::string("123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    bomb += std::string("S_IS") + digit + "_S" + digit + "_E";
  }
  bomb += "Evv";
  const std::vector<std::pair<std::string, std::string>> names = {
      {"_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector<int, std::allocator<int> >::push_back"},
      {"_ZN4demo5ShapeD2Ev.cold", "demo::Shape::~Shape"},
      {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
      {"_ZN3std2rt10lang_start28_$u7b$$u7b$closure$u7d$$u7d$17h5d2ac1f0e34b6789E.llvm.42",
       "std::rt::lang_start::{{closure}}"},
      {"_RNvNtCs1234_7mycrate5parse4line", "mycrate::parse::line"},
      {"_Z1500" + long_name + "v", long_name},
      {"helper.lto_priv.0", "helper"},
      {"helper.lto_priv.1.cold", "helper.cold"},
      {"main.run", "main.run"},
      {"_Znonsense", "_Znonsense"},
      {bomb, bomb},
  };
  std::string assembly = ".text\n";
  for (const auto& [mangled, readable] : names) {
    assembly.append(".type ").append(mangled).append(", @function\n").append(mangled);
    assembly.append(": .skip 8\n.size ").append(mangled).append(", 8\n");
  }
  Namer namer;
  namer.write("a.s", assembly);
  namer.output("cc -shared -nostdlib a.s -o a");
  uint64_t offset = namer.offset_of("a", namer.address_of("a", names[0].first));
  for (const auto& [mangled, readable] : names) {
    CHECK(namer.name(namer.object("a"), std::exchange(offset, offset + 8)) == readable);
  }
}

TEST_CASE("PLT stubs are named after the function that the call is for") {
  const std::string compiler =
      GENERATE("gcc", "gcc -no-pie", "gcc -Wl,-z,now", "gcc -fcf-protection -Wl,-z,ibtplt",
               "gcc -fuse-ld=gold", "gcc -fuse-ld=lld", "clang -fuse-ld=mold", "$GCC32",
               "$GCC32 -fno-pie -no-pie");
  INFO(compiler);
  Namer namer;
  // hidden_work's last call is the one to puts.
  const uint64_t stub =
      std::stoull(namer.output(builders + "COMPILER=\"" + compiler + R"sh(" kinds a
    objdump --disassemble=hidden_work --no-show-raw-insn a | awk '/call/ { t = $3 } END { print t }'
    )sh"),
                  nullptr, 16);
  const uint64_t offset = namer.offset_of("a", stub) + 4;
  const phost_location location = namer.locations({offset, offset, &namer.object("a")})[0];
  REQUIRE(location.symbol != nullptr);
  CHECK(location.symbol == std::string("puts@plt"));
  CHECK(location.symbol_offset == 4);
}

TEST_CASE("a stub that leads to an IFUNC in the same file has its name") {
  Namer namer;
  namer.write("a.c", "#include <string.h>\nint main(int n, char** a) { return strlen(a[n]); }\n");
  const std::string target = namer.output(R"sh(gcc -O1 -static a.c -o a
    objdump --disassemble=main --no-show-raw-insn a | awk '/call/ { print $3 }')sh");
  CHECK(namer.name(namer.object("a"), namer.offset_of("a", std::stoull(target, nullptr, 16))) ==
        "strlen@plt");
}

TEST_CASE("a short name finds the program, or a library that it loads") {
  Namer namer;
  namer.output(libraries + "ln -s my-tool alias; kinds lib/libplugin.so -shared -fpic");
  const auto is_in = [&](const std::string& name, const std::string& file) {
    CHECK(namer.sites(name, "alias", "hidden_work") == Texts{site_of(namer, file, "hidden_work")});
  };
  is_in("alias", "my-tool");
  is_in("my_tool", "my-tool");
  is_in("my", "my-tool");
  is_in("libouter", "lib/libouter.so");
  is_in("libkinds", "lib/libkinds.so.1");
  is_in("libkinds_extra", "lib/libkinds-extra.so");
  is_in("libplugin", "lib/libplugin.so");
  is_in(namer.path("lib/libouter.so"), "lib/libouter.so");
}

TEST_CASE("libc is the one that the program would load") {
  Namer namer;
  namer.output(builders + "kinds a; COMPILER=$GCC32 kinds a32; echo '#!/bin/sh' >script");
  // An IFUNC's site is the code that this processor gets.
  for (const char* function : {"inet_pton", "strlen"}) {
    const auto [path, offset] = loaded_place(namer, function);
    for (const char* program : {"a", "script", ""}) {
      CHECK(namer.sites("libc", program, function) == Texts{path + "+" + std::to_string(offset)});
    }
  }
  const std::string other = namer.output("realpath -z $(ldd a32 | awk '/libc.so/ { print $3 }')");
  CHECK_THAT(namer.sites("libc", "a32", "inet_pton").at(0), Catch::StartsWith(other.c_str()));
  SKIP_UNLESS(namer.run("dpkg -s libc6-dbg").status == 0, "libc6-dbg is not installed");
  CHECK(namer.sites("libc", "a", "_int_malloc").size() == 1);
}

TEST_CASE("a function's sites cover its versions, overloads and copies") {
  Namer namer;
  namer.write("a.cpp", R"(
    namespace ns { int area(int a) { return a; } int area(int a, int b) { return a * b; } }
    extern "C" __attribute__((target_clones("default", "avx2"))) int cloned(int a) { return a; }
    asm(".text; copy.isra.0: nop; copy.cold: nop; copy.part.0: nop; copy.run: nop");
    int main() { return cloned(0); })");
  namer.output(libraries + "g++ a.cpp -o a; cp lib/libkinds.so.1 whole; strip lib/libkinds.so.1");
  const auto in_library = [&](const std::string& symbol) {
    return namer.path("lib/libkinds.so.1+") +
           std::to_string(namer.offset_of("whole", namer.address_of("whole", symbol)));
  };
  CHECK_THAT(namer.sites("libkinds", "my-tool", "convert"),
             Catch::UnorderedEquals(Texts{in_library("old_convert"), in_library("new_convert")}));
  CHECK(namer.sites("libkinds", "my-tool", "convert@V1") == Texts{in_library("old_convert")});
  CHECK(namer.sites("libkinds", "my-tool", "convert@@V2") == Texts{in_library("new_convert")});
  CHECK(namer.sites("a", "a", "ns::area") ==
        Texts{site_of(namer, "a", "_ZN2ns4areaEi"), site_of(namer, "a", "_ZN2ns4areaEii")});
  CHECK(namer.sites("a", "a", "_ZN2ns4areaEii") == Texts{site_of(namer, "a", "_ZN2ns4areaEii")});
  CHECK(namer.sites("a", "a", "copy") == Texts{site_of(namer, "a", "copy.isra.0")});
  CHECK(namer.sites("a", "a", "cloned") ==
        Texts{site_of(namer, "a", "cloned.default"), site_of(namer, "a", "cloned.avx2")});
}

TEST_CASE("a function that cannot be found gets a cause and a remedy") {
  Namer namer;
  namer.output(libraries + "strip lib/libouter.so; echo text >notes");
  const auto fails = [&](const std::string& object, const std::string& function,
                         phost_status status, const char* cause, const char* remedy) {
    const Error error = failure_of(namer, object, function);
    CHECK(error.status() == status);
    CHECK_THAT(error.what(), Catch::Contains(cause));
    CHECK_THAT(error.remedy(), Catch::Contains(remedy));
  };
  fails("libc", "inet_ptom", PHOST_BAD_INPUT, "no function \"inet_ptom\"", "mean inet_pton?");
  fails("libouter", "hidden_work", PHOST_BAD_INPUT, "libouter.so has no", "debug symbols");
  fails("libkinds", "convert@V3", PHOST_BAD_INPUT, "convert@V3", "mean convert?");
  fails("libkinds", "chosen", PHOST_UNSUPPORTED, "IFUNC", "implementation");
  fails("libnowhere", "f", PHOST_BAD_INPUT, "called \"libnowhere\"", "LD_LIBRARY_PATH");
  fails(namer.path("notes"), "f", PHOST_BAD_INPUT, "not an ELF file", "a program or a library");
  fails(namer.path("absent"), "f", PHOST_BAD_INPUT, "No such file", "check the path");
}
