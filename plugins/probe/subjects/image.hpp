// An ELF file's registers and addresses, as a probe in it can fetch them.
#pragma once

#include <phost/draft/probe_abi.h>

#include <debug-info/module.hpp>

#include "subjects/variable.hpp"

namespace phost::probe {

class Image {
 public:
  // Both outlive it.
  Image(const phost_host& host, const symbols::Module& module, bool is_kernel)
      : host_(host), module_(module), is_kernel_(is_kernel) {}

  [[nodiscard]] const elf::File& file() const { return module_.file(); }
  const phost_probe_abi& abi();

  // Between a link address and the offset that places a probe: in the file, or from _text.
  std::optional<uint64_t> offset_of(uint64_t address);
  std::optional<uint64_t> address_of(uint64_t offset);

  // The bounds of the instruction that holds a link address, found by reading on from `start`.
  // Nothing if the code before it cannot be read.
  std::optional<std::pair<uint64_t, uint64_t>> instruction_around(uint64_t start, uint64_t address);

  // These give nothing for what the kernel cannot fetch.
  std::optional<Operand> register_numbered(uint64_t number);
  std::optional<Operand> register_named(std::string_view name);
  // Where a link address is at run time, for a probe at the link address `site`.
  std::optional<Operand> relocated(uint64_t address, uint64_t site);

  // Of a symbol that is no function. Nothing if several have the name.
  std::optional<uint64_t> data_address(std::string_view name);

 private:
  uint64_t text_start();

  const phost_host& host_;
  const symbols::Module& module_;
  bool is_kernel_;
  const phost_probe_abi* abi_ = nullptr;
  std::unordered_map<std::string_view, std::optional<uint64_t>> data_;
};

}  // namespace phost::probe
