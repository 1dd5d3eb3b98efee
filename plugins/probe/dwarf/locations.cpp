#include "dwarf/locations.hpp"

namespace phost::probe {

using namespace symbols;

namespace {

// A value can hold between two statements that share an address, and then has an empty range.
std::span<Dwarf_Op> expression_at(Dwarf_Attribute* attribute, uint64_t address) {
  std::span<Dwarf_Op> fleeting;
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_getlocation_addr(attribute, address, &operations, &count, 1) > 0) {
    return {operations, count};
  }
  for (ptrdiff_t next = 0; (next = dwarf_getlocations(attribute, next, &base, &start, &end,
                                                      &operations, &count)) > 0;) {
    if (start == address && end == address) {
      fleeting = {operations, count};
    }
  }
  return fleeting;
}

bool names_register(uint8_t atom) {
  return (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) || atom == DW_OP_regx;
}
bool is_register_sum(uint8_t atom) { return atom >= DW_OP_breg0 && atom <= DW_OP_breg31; }

std::optional<Operand> plus(std::optional<Operand> operand, uint64_t amount) {
  if (operand) {
    operand->add(amount);
  }
  return operand;
}

}  // namespace

Locations::Locations(Image& image, Dwarf* session)
    : image_(image),
      session_(session),
      eh_frame_(dwarf_getcfi_elf(image.file().elf()), dwarf_cfi_end) {}

std::optional<Operand> Locations::frame_address(uint64_t address) {
  for (Dwarf_CFI* table : {eh_frame_.get(), dwarf_getcfi(session_)}) {
    Dwarf_Frame* row = nullptr;
    if (dwarf_cfi_addrframe(table, address, &row) != 0) {
      continue;
    }
    const std::unique_ptr<Dwarf_Frame, decltype(&free)> owned(row, free);
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    if (dwarf_frame_cfa(row, &operations, &count) == 0 && count > 0 &&
        operations[0].atom != DW_OP_call_frame_cfa) {
      return evaluate(nullptr, {operations, count}, {nullptr, address});
    }
  }
  return std::nullopt;
}

std::optional<Operand> Locations::frame_base(const Place& place) {
  Dwarf_Attribute attribute;
  if (dwarf_attr(place.function, DW_AT_frame_base, &attribute) == nullptr) {
    return std::nullopt;
  }
  return evaluate(&attribute, expression_at(&attribute, place.address), {nullptr, place.address});
}

std::optional<Operand> Locations::first_value(Dwarf_Attribute* attribute, Dwarf_Op& operation,
                                              const Place& place) {
  const uint8_t atom = operation.atom;
  if (names_register(atom)) {
    return image_.register_numbered(atom == DW_OP_regx ? operation.number : atom - DW_OP_reg0);
  }
  if (is_register_sum(atom)) {
    return plus(image_.register_numbered(atom - DW_OP_breg0), operation.number);
  }
  if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
    return Operand().add(atom - DW_OP_lit0);
  }
  if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
    return Operand().add(operation.number);
  }
  Dwarf_Attribute listed;
  Dwarf_Addr address = 0;
  switch (atom) {
    case DW_OP_bregx:
      return plus(image_.register_numbered(operation.number), operation.number2);
    case DW_OP_fbreg:
      return plus(frame_base(place), operation.number);
    case DW_OP_call_frame_cfa:
      return frame_address(place.address);
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
      if (dwarf_getlocation_attr(attribute, &operation, &listed) == 0) {
        dwarf_formaddr(&listed, &address);
      }
      break;
    case DW_OP_addr:
      address = operation.number;
      break;
    default:
      break;
  }
  return is_discarded(address) ? std::nullopt : image_.relocated(address, place.address);
}

// The kernel can follow one chain of additions and loads, and do no other arithmetic.
std::optional<Operand> Locations::evaluate(Dwarf_Attribute* attribute,
                                           std::span<Dwarf_Op> operations, const Place& place) {
  std::optional<Operand> value =
      operations.empty() ? std::nullopt : first_value(attribute, operations[0], place);
  for (size_t i = 1; value && i < operations.size(); ++i) {
    if (operations[i].atom == DW_OP_plus_uconst) {
      value->add(operations[i].number);
    } else if (operations[i].atom == DW_OP_deref) {
      value->in_memory = true;
      value->load();
    } else if (operations[i].atom != DW_OP_stack_value) {
      value.reset();
    }
  }
  return value;
}

std::optional<Operand> Locations::locate(Dwarf_Die variable, Dwarf_Die function, uint64_t address) {
  Dwarf_Attribute attribute;
  if (dwarf_attr_integrate(&variable, DW_AT_location, &attribute) != nullptr) {
    const std::span<Dwarf_Op> operations = expression_at(&attribute, address);
    std::optional<Operand> operand = evaluate(&attribute, operations, {&function, address});
    if (operand) {
      operand->in_memory =
          !names_register(operations[0].atom) && operations.back().atom != DW_OP_stack_value;
    }
    return operand;
  }
  // Only sdata has a sign. The other forms are cut to the variable's size anyway.
  if (Dwarf_Word value = 0;
      dwarf_formudata(dwarf_attr_integrate(&variable, DW_AT_const_value, &attribute), &value) ==
      0) {
    return Operand().add(value);
  }
  const char* name =
      dwarf_hasattr_integrate(&variable, DW_AT_external) != 0 ? name_of(variable) : nullptr;
  const std::optional<uint64_t> defined =
      name != nullptr ? image_.data_address(name) : std::nullopt;
  std::optional<Operand> operand = defined ? image_.relocated(*defined, address) : std::nullopt;
  if (operand) {
    operand->in_memory = true;
  }
  return operand;
}

bool stores_arguments(Dwarf_Die function) {
  const auto only_operation = [](Dwarf_Die& entry, unsigned name) -> const Dwarf_Op* {
    Dwarf_Attribute attribute;
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    return dwarf_attr(&entry, name, &attribute) != nullptr &&
                   dwarf_getlocation(&attribute, &operations, &count) == 0 && count > 0
               ? operations
               : nullptr;
  };
  const Dwarf_Op* base = only_operation(function, DW_AT_frame_base);
  const bool from_caller = base != nullptr && base->atom == DW_OP_call_frame_cfa;
  bool stored = false;
  for_each_child(function, [&](Dwarf_Die& entry) {
    if (const Dwarf_Op* first = dwarf_tag(&entry) == DW_TAG_formal_parameter
                                    ? only_operation(entry, DW_AT_location)
                                    : nullptr) {
      // What lies above the frame was put there by the caller.
      stored |= is_register_sum(first->atom) ||
                (first->atom == DW_OP_fbreg &&
                 !(from_caller && static_cast<int64_t>(first->number) >= 0));
    }
  });
  return stored;
}

}  // namespace phost::probe
