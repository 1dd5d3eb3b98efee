// One instance of phost.draft.symbols/1.
#pragma once

#include <phost/cxx/plugin.hpp>

#include "debug-info/module.hpp"
#include "jit/generated_code.hpp"
#include "kernel/kernel_names.hpp"

namespace phost::symbols {

class Symbolizer {
 public:
  explicit Symbolizer(const phost_host& host)
      : host_(host),
        files_(host),
        names_(setting(host, "symbols.demangle") != "0"),
        kernel_(host, files_.locator()) {}

  // Never empty, and valid until the next call.
  std::span<const phost_location> resolve(const phost_frame& frame, uint64_t time_ns,
                                          uint32_t detail);
  [[nodiscard]] phost_build_id build_id(const phost_object& object) const;

 private:
  void describe(const phost_frame& frame, uint64_t time_ns, uint32_t detail);
  Module* module_of(const phost_object& object, unsigned word_size);

  const phost_host& host_;
  DebugFiles files_;
  Names names_;
  KernelNames kernel_;
  std::deque<Module> modules_;
  std::unordered_map<const phost_object*, Module*> by_object_;  // null if it has no file
  std::unordered_map<std::string, Module*> by_build_;
  std::unordered_map<const phost_object*, GeneratedCode> generated_;
  std::vector<phost_location> locations_;
};

}  // namespace phost::symbols
