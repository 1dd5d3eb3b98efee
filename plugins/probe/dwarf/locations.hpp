// From DWARF's location expressions to what the kernel can fetch.
#pragma once

#include "dwarf/index.hpp"
#include "subjects/image.hpp"

namespace phost::probe {

class Locations {
 public:
  // Both outlive it.
  Locations(Image& image, Dwarf* session);

  // Of a variable, for a probe at `address` in the out-of-line `function`.
  std::optional<Operand> locate(Dwarf_Die variable, Dwarf_Die function, uint64_t address);

  [[nodiscard]] bool big_endian() const { return image_.file().big_endian(); }

 private:
  struct Place {
    Dwarf_Die* function;  // null while its frame base is being worked out
    uint64_t address;
  };

  std::optional<Operand> evaluate(Dwarf_Attribute* attribute, std::span<Dwarf_Op> operations,
                                  const Place& place);
  std::optional<Operand> first_value(Dwarf_Attribute* attribute, Dwarf_Op& operation,
                                     const Place& place);
  std::optional<Operand> frame_base(const Place& place);
  std::optional<Operand> frame_address(uint64_t address);

  Image& image_;
  Dwarf* session_;
  std::unique_ptr<Dwarf_CFI, decltype(&dwarf_cfi_end)> eh_frame_;
};

// Whether DWARF places a function's arguments only where its prologue will store them, as it does
// in code that was not optimised.
bool stores_arguments(Dwarf_Die function);

}  // namespace phost::probe
