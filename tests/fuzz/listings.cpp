// A perf map, a jitdump and a copy of kallsyms: each input is tried as all three.
#include <filesystem>

#include "names.hpp"

void phost::test::fuzz(Bytes input) {
  std::filesystem::create_directory(folder().path("tmp"));
  folder().write("tmp/perf-7.map", std::string(as_text(input)));
  set_setting("symbols.kallsyms", folder().path("tmp/perf-7.map"));
  const auto object = [](uint32_t index, uint32_t kind, const char* path) {
    return phost_object{sizeof(phost_object), index, kind, 0, path, {}, -1, -1, 7, 7};
  };
  const phost_object dump = object(0, PHOST_OBJECT_FILE, "/tmp/perf-7.map");
  phost_object code = object(1, PHOST_OBJECT_ANONYMOUS, "//anon");
  code.jitdump = &dump;
  phost_object kernel = object(2, PHOST_OBJECT_KERNEL, "[kernel.kallsyms]_text");
  kernel.load_address = 0x1000;

  const Instance<phost_symbols> symbols(host(), PHOST_SYMBOLS_ID);
  for (const uint64_t address : {0UL, 0x1000UL, 0x1018UL, 0x2004UL, 0x50000UL, UINT64_MAX}) {
    name_frame(symbols, code, address);
    name_frame(symbols, kernel, address);
  }
}
