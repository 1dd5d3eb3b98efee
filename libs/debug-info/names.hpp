// From the linker's names to those that people read.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace phost::symbols {

bool is_mangled(std::string_view name);

// "name" of "name@VERSION" or "name@@VERSION".
std::string_view without_version(std::string_view name);

// A C++ or Rust name as perf prints it, without parameters or hash. Any other loses only the
// number that link-time optimisation gave it.
std::string demangle(std::string_view name);

// Owns the text of the locations that the plugin hands out.
class Names {
 public:
  explicit Names(bool demangles = true) : demangles_(demangles) {}

  const char* keep(std::string text) { return kept_.insert(std::move(text)).first->c_str(); }

  // Demangles, and drops a version. `name` may be null, and otherwise outlives this object.
  const char* readable(const char* name);

 private:
  bool demangles_;
  std::unordered_set<std::string> kept_;
  std::unordered_map<const char*, const char*> readable_;
};

}  // namespace phost::symbols
