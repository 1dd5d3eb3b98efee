#include "dwarf/types.hpp"

#include <debug-info/dwarf/entries.hpp>
#include <ranges>

namespace phost::probe {

using namespace symbols;

namespace {

bool is_pointer(int tag) {
  return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
         tag == DW_TAG_rvalue_reference_type;
}

bool is_record(int tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

std::vector<Member> members_of(Dwarf_Die record, bool big_endian) {
  std::vector<Member> members;
  for_each_child(record, [&](Dwarf_Die& entry) {
    const int tag = dwarf_tag(&entry);
    std::optional<uint64_t> offset = number_of(entry, DW_AT_data_member_location);
    // A static member is only declared, and a virtual base is found by running an expression.
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
        dwarf_hasattr(&entry, DW_AT_declaration) != 0 ||
        (!offset && dwarf_hasattr(&entry, DW_AT_data_member_location) != 0)) {
      return;
    }
    const char* name = text_of(entry, DW_AT_name);
    Member member = {name != nullptr ? name : "",
                     number_of(entry, DW_AT_data_bit_offset).value_or(offset.value_or(0) * 8),
                     number_of(entry, DW_AT_bit_size).value_or(0), type_of(entry, big_endian)};
    // Before DWARF 5, a bit field is counted from the top of its storage.
    if (const std::optional<uint64_t> from_top = number_of(entry, DW_AT_bit_offset)) {
      const uint64_t storage = number_of(entry, DW_AT_byte_size).value_or(member.type.size) * 8;
      member.bit_offset += big_endian ? *from_top : storage - *from_top - member.bit_size;
    }
    members.push_back(std::move(member));
  });
  return members;
}

// One entry holds all the dimensions of an array. A length that is unknown is 0.
Type array_of(Dwarf_Die array, bool big_endian) {
  std::vector<uint64_t> lengths;
  for_each_child(array, [&](Dwarf_Die& range) {
    lengths.push_back(number_of(range, DW_AT_count)
                          .value_or(number_of(range, DW_AT_upper_bound).value_or(-1) + 1));
  });
  Dwarf_Word size = 0;
  std::function<Type()> element = [=] { return type_of(array, big_endian); };
  if (std::optional<Dwarf_Die> inner = referent_of(array, DW_AT_type)) {
    dwarf_aggregate_size(&*inner, &size);
  }
  for (const auto length : lengths | std::views::reverse) {
    size *= length;
    element = [=] { return Type{.kind = Type::Kind::array, .size = size, .element = element}; };
  }
  return lengths.empty() ? Type() : element();
}

}  // namespace

Type type_of(Dwarf_Die owner, bool big_endian) {
  std::optional<Dwarf_Die> named = referent_of(owner, DW_AT_type);
  Dwarf_Die entry;
  if (!named || dwarf_peel_type(&*named, &entry) != 0) {
    return {};
  }
  entry = referent_of(entry, DW_AT_signature).value_or(entry);
  const int tag = dwarf_tag(&entry);
  Type type;
  dwarf_aggregate_size(&entry, &type.size);
  if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type) {
    const uint64_t encoding = number_of(entry, DW_AT_encoding).value_or(0);
    const char* name = text_of(entry, DW_AT_name);
    type.kind = Type::Kind::number;
    type.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    type.is_character = name != nullptr && std::string_view(name) == "char";
  } else if (is_pointer(tag)) {
    type.kind = Type::Kind::pointer;
    type.element = [=] { return type_of(entry, big_endian); };
  } else if (is_record(tag) && dwarf_hasattr(&entry, DW_AT_declaration) == 0) {
    type.kind = Type::Kind::record;
    type.members = [=] { return members_of(entry, big_endian); };
  }
  return tag == DW_TAG_array_type ? array_of(entry, big_endian) : type;
}

std::string type_name(Dwarf_Die owner) {
  std::string suffix;
  std::optional<Dwarf_Die> entry = owner;
  for (int depth = 0; depth < deepest_entry && (entry = referent_of(*entry, DW_AT_type)); ++depth) {
    const int tag = dwarf_tag(&*entry);
    const char* name = text_of(*entry, DW_AT_name);
    if (tag == DW_TAG_subroutine_type) {
      return "(function_type)" + suffix;
    }
    if (name != nullptr || is_record(tag) || tag == DW_TAG_enumeration_type) {
      const char* prefix = tag == DW_TAG_structure_type     ? "struct "
                           : tag == DW_TAG_union_type       ? "union "
                           : tag == DW_TAG_enumeration_type ? "enum "
                                                            : "";
      return prefix + std::string(name != nullptr ? name : "") + suffix;
    }
    suffix.insert(0, is_pointer(tag) ? "*" : tag == DW_TAG_array_type ? "[]" : "");
  }
  return "void" + suffix;
}

}  // namespace phost::probe
