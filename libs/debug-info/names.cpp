#include "debug-info/names.hpp"

// libiberty's header would otherwise declare a basename() that conflicts with glibc's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include <cstring>
#include <stdexcept>

namespace phost::symbols {
namespace {

// libiberty's own limit refuses C++ names of more than 1024 bytes, which templates do reach. Its
// use of the stack grows with the length, to about a megabyte here.
constexpr size_t longest_mangled = 4096;
// Back references let a short name expand exponentially.
constexpr size_t longest_demangled = 64 << 10;

void append(const char* part, size_t length, void* output) {
  auto& text = *static_cast<std::string*>(output);
  if (text.size() + length > longest_demangled) {
    throw std::length_error("demangled name");
  }
  text.append(part, length);
}

// Link-time optimisation numbers static functions to keep namesakes apart: "f.lto_priv.0" from
// gcc, and "f.llvm.1234" from clang. A suffix that tells a part or a copy, such as ".cold", stays.
std::string without_lto_number(std::string name) {
  for (const std::string_view mark : {".lto_priv.", ".llvm."}) {
    if (const size_t at = name.find(mark); at != std::string::npos) {
      name.erase(at, name.find_first_not_of("0123456789", at + mark.size()) - at);
    }
  }
  return name;
}

}  // namespace

bool is_mangled(std::string_view name) { return name.starts_with("_Z") || name.starts_with("_R"); }

std::string_view without_version(std::string_view name) { return name.substr(0, name.find('@')); }

std::string demangle(std::string_view name) {
  std::string mangled(name);
  if (!is_mangled(name) || name.size() > longest_mangled) {
    return without_lto_number(std::move(mangled));
  }
  try {
    // Rust's older scheme is valid C++ mangling too, so Rust goes first.
    if (std::string text; rust_demangle_callback(mangled.c_str(), 0, append, &text) != 0) {
      return text;
    }
    std::string text;
    const bool valid =
        cplus_demangle_v3_callback(mangled.c_str(), DMGL_NO_RECURSE_LIMIT, append, &text) != 0;
    return valid ? text : mangled;
  } catch (const std::length_error&) {
    return mangled;
  }
}

const char* Names::readable(const char* name) {
  if (name == nullptr) {
    return nullptr;
  }
  if (!is_mangled({name, strnlen(name, 2)}) && std::strpbrk(name, "@.") == nullptr) {
    return name;
  }
  const char*& known = readable_[name];
  if (known == nullptr) {
    known = keep(demangles_ ? demangle(without_version(name)) : std::string(without_version(name)));
  }
  return known;
}

}  // namespace phost::symbols
