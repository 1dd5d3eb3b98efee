#include "namer.hpp"

#include <phost/draft/probes.h>

#include <elf-object/file.hpp>
#include <elf-object/regular_file.hpp>

namespace phost::test {

Namer::Namer() {
  unsetenv("DEBUGINFOD_URLS");
  set_setting("buildid.dir", path("cache"));
  for (const char* key : {"symbols.symfs", "symbols.kallsyms", "symbols.debug-dirs"}) {
    set_setting(key, "");
  }
}

std::string Namer::absolute(const std::string& name) const {
  return name.starts_with('/') ? name : path(name);
}

const Instance<phost_symbols>& Namer::symbols() {
  if (!symbols_) {
    symbols_.emplace(host(), PHOST_SYMBOLS_ID);
  }
  return *symbols_;
}

phost_object& Namer::object(const std::string& name, uint32_t kind) {
  paths_.push_back(kind == PHOST_OBJECT_FILE ? absolute(name) : name);
  return objects_.emplace_back(phost_object{.size = sizeof(phost_object),
                                            .index = static_cast<uint32_t>(objects_.size()),
                                            .kind = kind,
                                            .path = paths_.back().c_str(),
                                            .fd = -1,
                                            .root_fd = -1});
}

uint64_t Namer::address_of(const std::string& file, const std::string& symbol) const {
  return std::stoull(
      output("(nm " + file + "; nm -D " + file + ") | awk '$3 == \"" + symbol + "\"'"), nullptr,
      16);
}

uint64_t Namer::offset_of(const std::string& file, uint64_t address) const {
  return elf::File::open(elf::open_regular(absolute(file)), file)->offset_of(address).value();
}

std::vector<phost_location> Namer::locations(const phost_frame& frame, uint32_t detail,
                                             uint64_t time_ns, uint32_t capacity) {
  std::vector<phost_location> found(capacity);
  found.resize(
      symbols()->resolve(symbols().get(), &frame, time_ns, detail, found.data(), capacity));
  return found;
}

std::string Namer::name(const phost_object& object, uint64_t offset, uint64_t time_ns) {
  const char* symbol = locations({offset, offset, &object}, 0, time_ns).at(0).symbol;
  return symbol != nullptr ? symbol : "?";
}

std::string Namer::chain(const phost_object& object, const std::string& reference,
                         const std::string& mark) {
  const uint64_t offset = offset_of(reference, address_of(reference, mark));
  std::string text;
  for (const phost_location& location :
       locations({offset, offset, &object}, PHOST_RESOLVE_INLINES | PHOST_RESOLVE_LINES)) {
    text += location.symbol != nullptr ? location.symbol : "?";
    if (location.file != nullptr) {
      const std::string file = location.file;
      text += " " + file.substr(file.rfind('/') + 1) + ":" + std::to_string(location.line);
    }
    text += location.inlined != 0 ? ", " : "";
  }
  return text;
}

std::vector<std::string> Namer::sites(const std::string& object, const std::string& program,
                                      const std::string& function) {
  const std::string program_path = absolute(program);
  const phost_probe_options options = {.size = sizeof options,
                                       .flags = PHOST_PROBE_NO_INLINES,
                                       .object = object.c_str(),
                                       .program = program.empty() ? nullptr : program_path.c_str()};
  const Instance<phost_probes> probes(host(), PHOST_PROBES_ID);
  auto found = sized<phost_prepared_probe>();
  check(probes->prepare, probes.get(), &options, function.c_str(), &found);
  std::vector<std::string> texts;
  for (const phost_probe_site& site : std::span(found.sites, found.site_count)) {
    texts.push_back(site.name + ("+" + std::to_string(site.offset)));
  }
  return texts;
}

}  // namespace phost::test
