// A call that never happened, with the captures that its rules would take from made-up memory.
#pragma once

#include <array>
#include <functional>

#include "syscalls/call_printer.hpp"

namespace phost::test {

struct MadeUpCall {
  const phost_abi& abi;
  uint32_t number;
  std::array<uint64_t, PHOST_MAX_ARGUMENTS> arguments;
  int64_t result;
  // Up to `size` bytes at an address.
  std::function<std::string(uint64_t address, uint32_t kind, size_t size)> memory;

  [[nodiscard]] std::string line(Catalogs& catalogs, Syntax syntax) const;
};

const phost_abi& abi_named(std::string_view name);

}  // namespace phost::test
