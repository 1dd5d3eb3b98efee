#include "cfi.hpp"

#include <dwarf.h>

#include <algorithm>
#include <cstdlib>

namespace phost::unwind {
namespace {

using Operations = std::span<const Dwarf_Op>;

constexpr size_t longest_expression = 256;
constexpr uint8_t no_number = 0xff;

// libdw reads and decompresses every debug section that it sees, which is far too slow for the
// draining thread. This changes only libelf's copy of the headers.
Dwarf* open_debug_frame(const elf::File& file) {
  bool found = false;
  for (const elf::Section& section : file.sections()) {
    if (section.name == ".debug_frame" || section.name == ".zdebug_frame") {
      found = true;
    } else if (section.name.contains("debug_")) {
      GElf_Shdr hidden = section.header;
      hidden.sh_type = SHT_NOBITS;
      gelf_update_shdr(section.handle, &hidden);
    }
  }
  return found ? dwarf_begin_elf(file.elf(), DWARF_C_READ, nullptr) : nullptr;
}

// libdw uses the search table only if its section comes first, which it does not after gold or
// BOLT, and otherwise reads every entry. It refuses a table that is empty or corrupt, and needs
// none.
Dwarf_CFI* open_eh_frame(const elf::File& file) {
  const elf::Section* entries = file.section(".eh_frame");
  const elf::Section* table = file.section(".eh_frame_hdr");
  if (entries == nullptr || table == nullptr) {
    return dwarf_getcfi_elf(file.elf());
  }
  const auto [first, second] = std::minmax(entries, table);
  GElf_Shdr headers[] = {table->header, entries->header};
  gelf_update_shdr(first->handle, &headers[0]);
  gelf_update_shdr(second->handle, &headers[1]);
  if (Dwarf_CFI* cfi = dwarf_getcfi_elf(file.elf())) {
    return cfi;
  }
  headers[0].sh_name = 0;
  gelf_update_shdr(first->handle, &headers[0]);
  return dwarf_getcfi_elf(file.elf());
}

bool fits_offset(uint64_t number) {
  return static_cast<int64_t>(number) == static_cast<int32_t>(number);
}

class Row {
 public:
  Row(Dwarf_Frame* frame, const phost_abi& abi) : frame_(frame), abi_(abi), model_(*abi.frames) {}

  // False if the row is unsound.
  bool reduce(Rule& rule) const {
    const int return_column = dwarf_frame_info(frame_, nullptr, nullptr, &rule.signal);
    if (return_column < 0 || !reduce_register(return_column, pc_number, rule)) {
      return false;
    }
    if (rule.outermost) {
      return true;
    }
    // Like the unwinder of C++ exceptions, this takes an unmentioned register to be unchanged.
    // libdw 0.188 could not tell anyway: it calls x86-64's rbx undefined.
    rule.kept = (bit(PHOST_MAX_REGISTERS) - 1) & ~bit(model_.return_column);
    const uint64_t wanted =
        rule.signal ? UINT64_MAX : model_.callee_saved | bit(abi_.stack_pointer);
    for (uint8_t number = 0; number < PHOST_MAX_REGISTERS; ++number) {
      if ((wanted & bit(number)) != 0 && number_of(number) == number &&
          !reduce_register(number, number, rule)) {
        return false;
      }
    }
    return reduce_cfa(rule);
  }

 private:
  [[nodiscard]] uint8_t number_of(uint64_t column) const {
    if (column == model_.return_column && model_.link_register == 0) {
      return pc_number;
    }
    return column < PHOST_MAX_REGISTERS ? column : no_number;
  }

  bool reduce_cfa(Rule& rule) const {
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    if (dwarf_frame_cfa(frame_, &operations, &count) != 0 || count == 0 ||
        !translate({operations, count}, rule.cfa)) {
      return false;
    }
    const Operation first = rule.cfa[0];
    if (count == 1 && first.code == DW_OP_bregx && first.number < pc_number &&
        fits_offset(first.operand)) {
      rule.cfa_register = first.number;
      rule.cfa_offset = static_cast<int32_t>(first.operand);
      rule.cfa.clear();
    }
    return true;
  }

  bool reduce_register(int column, uint8_t number, Rule& rule) const {
    Dwarf_Op storage[3];
    Dwarf_Op* first = nullptr;
    size_t count = 0;
    if (dwarf_frame_register(frame_, column, storage, &first, &count) != 0) {
      return false;
    }
    if (count == 0) {
      const bool undefined = first != nullptr;
      if (number == pc_number && !undefined) {
        rule.computed.push_back({number, {{DW_OP_bregx, number_of(column)}}});
        return model_.link_register != 0;
      }
      rule.outermost = rule.outermost || number == pc_number;
      return true;
    }
    const Operations operations(first, count);
    const bool is_value = operations.back().atom == DW_OP_stack_value;
    const bool from_cfa = first->atom == DW_OP_call_frame_cfa;
    if (from_cfa && is_value && count == 2 && number == abi_.stack_pointer) {
      return true;  // libdw's default, which ignores the ABI's bias
    }
    const uint64_t offset = count == 2 ? first[1].number : 0;
    if (from_cfa && (count == 1 || (count == 2 && first[1].atom == DW_OP_plus_uconst)) &&
        fits_offset(offset)) {
      rule.slots.push_back({number, static_cast<int32_t>(offset)});
      return true;
    }
    Expression value;
    if (count == 1 && first->atom == DW_OP_regx) {
      value = {{DW_OP_bregx, number_of(first->number)}};
    } else if (!translate(operations.first(count - (is_value ? 1 : 0)), value)) {
      return false;
    } else if (!is_value) {
      value.push_back({DW_OP_deref});
    }
    rule.computed.push_back({number, std::move(value)});
    return true;
  }

  bool translate(Operations operations, Expression& out) const {
    if (operations.size() > longest_expression) {
      return false;
    }
    for (const Dwarf_Op& given : operations) {
      Operation operation{given.atom, 0, given.number};
      if (given.atom >= DW_OP_breg0 && given.atom <= DW_OP_breg31) {
        operation = {DW_OP_bregx, number_of(given.atom - DW_OP_breg0), given.number};
      } else if (given.atom == DW_OP_bregx) {
        operation = {DW_OP_bregx, number_of(given.number), given.number2};
      } else if (given.atom == DW_OP_skip || given.atom == DW_OP_bra) {
        const auto distance = static_cast<int16_t>(given.number);
        if (distance < 0) {
          return false;
        }
        const uint64_t destination = given.offset + 3 + distance;
        operation.operand =
            std::ranges::find(operations, destination, &Dwarf_Op::offset) - operations.begin();
      }
      out.push_back(operation);
    }
    return true;
  }

  Dwarf_Frame* frame_;
  const phost_abi& abi_;
  const phost_frame_model& model_;
};

}  // namespace

Cfi::Cfi(const elf::File& file, Rule::Origin section) : section_(section) {
  if (section == Rule::eh_frame) {
    cfi_ = open_eh_frame(file);
  } else {
    dwarf_ = open_debug_frame(file);
    cfi_ = dwarf_getcfi(dwarf_);
  }
}

Cfi::~Cfi() {
  if (dwarf_ != nullptr) {
    dwarf_end(dwarf_);
  } else {
    dwarf_cfi_end(cfi_);
  }
}

Rule Cfi::rule_at(uint64_t address, const phost_abi& abi) const {
  Dwarf_Frame* frame = nullptr;
  if (dwarf_cfi_addrframe(cfi_, address, &frame) != 0) {
    return {};
  }
  const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner(frame, std::free);
  Rule rule{.origin = section_};
  if (!Row(frame, abi).reduce(rule)) {
    return {};
  }
  return rule;
}

}  // namespace phost::unwind
