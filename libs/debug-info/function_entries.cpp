#include "debug-info/function_entries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <phost/cxx/nearest.hpp>

#include "debug-info/elf/tables.hpp"

namespace phost::symbols {
namespace {

bool is_called(std::string_view symbol, std::string_view name, std::string_view identifier) {
  if (symbol == name) {
    return true;
  }
  if (!symbol.contains(identifier) || is_piece(symbol)) {
    return false;
  }
  // Go's "main.run" is no copy of "main", but gcc's copies end in a number.
  const bool is_copy =
      symbol.starts_with(name) && symbol[name.size()] == '.' &&
      (symbol.ends_with(".default") || symbol.find_last_not_of("0123456789") == symbol.rfind('.'));
  return is_copy || demangle(symbol) == name;
}

// The part of "ns::Class::method" that its mangled form holds as it is, to spare demangling the
// rest of the table. Operators, templates and the standard library's abbreviations have none.
std::string_view identifier_of(std::string_view name) {
  if (name.find_first_of("<[{ ") != std::string_view::npos || name.starts_with("std::") ||
      name.contains("operator")) {
    return {};
  }
  return name.substr(name.find_last_of(":~") + 1);
}

std::string_view version_of(const Module& module, const Symbol& symbol) {
  const std::string_view name = symbol.name;
  const size_t at = name.rfind('@');
  return at != std::string_view::npos ? name.substr(at + 1)
                                      : version_name(module.file(), symbol.version);
}

// Only running a resolver tells what it picks for this processor. phost runs no foreign code, but
// can ask a library that it has loaded itself, such as libc or libm.
std::optional<uint64_t> ask_resolver(const Module& module, const Symbol& symbol) {
  const std::unique_ptr<void, int (*)(void*)> library(
      dlopen(module.file().path().c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
  link_map* loaded = nullptr;
  if (!library || dlinfo(library.get(), RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) {
    return std::nullopt;
  }
  const std::string name(without_version(symbol.name));
  const std::string version(version_of(module, symbol));
  const void* code = version.empty() ? dlsym(library.get(), name.c_str())
                                     : dlvsym(library.get(), name.c_str(), version.c_str());
  return module.file().offset_of(reinterpret_cast<uintptr_t>(code) - loaded->l_addr);
}

// The variants that target_clones makes are "name.avx2" and the like.
void add_variants(const Module& module, const Symbol& symbol, std::set<uint64_t>& offsets) {
  const std::string prefix = std::string(without_version(symbol.name)) + ".";
  for (const SymbolTable::Entry& entry : module.symbols().entries()) {
    const std::string_view name = entry.value.name;
    if (name.starts_with(prefix) && !is_piece(name) && !entry.value.indirect) {
      offsets.insert(module.file().offset_of(entry.start).value_or(0));
    }
  }
}

std::string nearest_name(const Module& module, std::string_view wanted) {
  std::string best;
  size_t limit = wanted.size() / 3 + 2;
  for (const SymbolTable::Entry& entry : module.symbols().entries()) {
    const std::string name = demangle(without_version(entry.value.name));
    // A C++ or Rust name may have been given without its scope.
    const size_t cut = !wanted.contains(':') ? name.rfind(':') + 1 : 0;
    const std::string_view tail = std::string_view(name).substr(cut);
    if (std::max(tail.size(), wanted.size()) - std::min(tail.size(), wanted.size()) >= limit) {
      continue;
    }
    if (const size_t distance = edit_distance(wanted, tail); distance < limit) {
      limit = distance;
      best = name;
    }
  }
  return best;
}

Error not_found(const Module& module, std::string_view name) {
  const std::string guess = nearest_name(module, without_version(name));
  std::string remedy = guess.empty() ? "" : fmt::format("did you mean {}? Otherwise, ", guess);
  const bool stripped =
      !module.has_debug_file() && section_of_type(module.file(), SHT_SYMTAB) == nullptr;
  remedy += stripped ? "install its debug symbols, since the file names only what it exports"
                     : "the function may have been inlined everywhere; probe one of its callers";
  return {PHOST_BAD_INPUT, fmt::format("{} has no function \"{}\"", module.file().path(), name),
          remedy};
}

}  // namespace

bool is_piece(std::string_view symbol) {
  for (const std::string_view mark : {".cold", ".part.", ".resolver", "._omp_fn."}) {
    if (symbol.contains(mark)) {
      return true;
    }
  }
  return false;
}

std::set<uint64_t> function_entries(const Module& module, std::string_view name) {
  const std::string_view bare = without_version(name);
  const std::string_view version = bare == name ? "" : name.substr(name.rfind('@') + 1);
  const std::string_view identifier = identifier_of(bare);
  std::set<uint64_t> offsets;
  bool indirect = false;
  for (const SymbolTable::Entry& entry : module.symbols().entries()) {
    const Symbol& symbol = entry.value;
    if (!is_called(without_version(symbol.name), bare, identifier) ||
        (!version.empty() && version_of(module, symbol) != version)) {
      continue;
    }
    indirect |= symbol.indirect;
    if (!symbol.indirect) {
      offsets.insert(module.file().offset_of(entry.start).value_or(0));
    } else if (const std::optional<uint64_t> chosen = ask_resolver(module, symbol)) {
      offsets.insert(*chosen);
    } else {
      add_variants(module, symbol, offsets);
    }
  }
  offsets.erase(0);
  if (offsets.empty() && indirect) {
    throw Error(PHOST_UNSUPPORTED,
                fmt::format("{} in {} is an IFUNC, whose code is chosen when a program starts",
                            name, module.file().path()),
                "probe the implementation by its own name, which `phost record` shows");
  }
  if (offsets.empty()) {
    throw not_found(module, name);
  }
  return offsets;
}

}  // namespace phost::symbols
