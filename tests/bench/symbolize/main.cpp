// symbolize FILE < ADDRESSES
//
// Names link addresses through the symbols plugin. For each it prints what llvm-symbolizer does,
// without columns: a function and a FILE:LINE for each location, then an empty line.
//
// symbolize FILE COUNT
//
// Prints that many addresses from the file's .text, at random but the same each time.
#include <fmt/core.h>
#include <phost/draft/symbols.h>

#include <cinttypes>
#include <cstdio>
#include <elf-object/file.hpp>
#include <elf-object/regular_file.hpp>
#include <filesystem>
#include <random>

#include "plugins/registry.hpp"

namespace phost {
namespace {

void pick_addresses(const GElf_Shdr& text, uint64_t count) {
  std::mt19937_64 random(1);
  while (count-- > 0) {
    fmt::print("{:#x}\n", text.sh_addr + random() % text.sh_size);
  }
}

void symbolize(const elf::File& file) {
  const phost_object object = {.size = sizeof(phost_object),
                               .kind = PHOST_OBJECT_FILE,
                               .path = file.path().c_str(),
                               .fd = file.fd(),
                               .root_fd = -1};
  Registry registry({PLUGIN_DIR});
  const Instance<phost_symbols> symbols(registry, PHOST_SYMBOLS_ID);
  for (uint64_t address = 0; std::scanf("%" SCNx64, &address) == 1;) {
    const phost_frame frame = {address, file.offset_of(address).value_or(UINT64_MAX), &object};
    phost_location locations[256];
    const uint32_t count =
        symbols->resolve(symbols.get(), &frame, 0, PHOST_RESOLVE_INLINES | PHOST_RESOLVE_LINES,
                         locations, std::size(locations));
    for (const phost_location& location : std::span(locations, count)) {
      fmt::print("{}\n{}:{}\n", location.symbol != nullptr ? location.symbol : "??",
                 location.file != nullptr ? location.file : "??", location.line);
    }
    std::putchar('\n');
  }
}

}  // namespace
}  // namespace phost

int main(int count, char** arguments) try {
  if (count != 2 && count != 3) {
    throw phost::Error(PHOST_BAD_INPUT, "usage: symbolize FILE [COUNT]");
  }
  const std::string path = std::filesystem::canonical(arguments[1]);
  const auto file = phost::elf::File::open(phost::elf::open_regular(path), path);
  const phost::elf::Section* text = file ? file->section(".text") : nullptr;
  if (text == nullptr) {
    throw phost::Error(PHOST_BAD_INPUT, path + " is not a program or a library");
  }
  if (count == 3) {
    phost::pick_addresses(text->header, std::stoull(arguments[2]));
  } else {
    phost::symbolize(*file);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "symbolize: %s\n", error.what());
  return 1;
}
