// Asking the running kernel for the name at one address.
#pragma once

#include <optional>
#include <phost/cxx/descriptor.hpp>
#include <string>

namespace phost::symbols {

// The kernel takes tens of milliseconds to print /proc/kallsyms, and microseconds to search it for
// a BPF program that formats an address.
class KernelLookup {
 public:
  struct Symbol {
    std::string name;
    std::string module;  // as in kallsyms
    uint64_t offset;
  };

  // Without the privilege for BPF, or before Linux 5.13, it finds nothing.
  KernelLookup();

  std::optional<Symbol> find(uint64_t address);

 private:
  MemoryMap exchange_;
  Descriptor program_;
};

}  // namespace phost::symbols
