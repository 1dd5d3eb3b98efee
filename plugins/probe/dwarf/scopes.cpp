#include "dwarf/scopes.hpp"

#include "dwarf/types.hpp"

namespace phost::probe {

using namespace symbols;

namespace {

using Role = Variable::Role;

struct Collector {
  Locations& locations;
  const Instance& instance;
  uint64_t address;
  std::vector<Variable> variables;
  std::unordered_map<std::string_view, size_t> by_name;

  [[nodiscard]] Variable describe(const char* name, Role role, Dwarf_Die entry) const {
    return {name, role, [entry, big = locations.big_endian()] { return type_of(entry, big); },
            [entry] { return type_name(entry); },
            [&finder = locations, entry, function = instance.nest[0], at = address] {
              return finder.locate(entry, function, at);
            }};
  }

  void add_children(Dwarf_Die scope, Role role, int depth = 0) {
    for_each_child(scope, [&](Dwarf_Die& entry) {
      const int tag = dwarf_tag(&entry);
      if (tag == DW_TAG_namespace && depth < deepest_entry) {
        add_children(entry, role, depth + 1);
      }
      const bool is_parameter = tag == DW_TAG_formal_parameter;
      const char* name =
          is_parameter || tag == DW_TAG_variable ? text_of(entry, DW_AT_name) : nullptr;
      if (name == nullptr) {
        return;
      }
      const auto [place, is_new] = by_name.try_emplace(name, variables.size());
      if (is_new) {
        variables.push_back(describe(name, is_parameter ? Role::parameter : role, entry));
      } else if (variables[place->second].role == Role::global &&
                 dwarf_hasattr(&entry, DW_AT_location) != 0) {
        variables[place->second] =
            describe(name, role, entry);  // a definition after its declaration
      }
    });
  }

  void add_scope(Dwarf_Die scope, int depth) {
    for_each_child(scope, [&](Dwarf_Die& block) {
      if (is_block(dwarf_tag(&block)) && depth < deepest_entry && instance.covers(block, address)) {
        add_scope(block, depth + 1);
      }
    });
    add_children(scope, Role::local);
    // Statics, and what this copy has optimised away, stand only in the entry that it is a copy of.
    if (const std::optional<Dwarf_Die> origin = referent_of(scope, DW_AT_abstract_origin)) {
      add_children(*origin, Role::local);
    }
  }

  void add_unit_of(Dwarf_Die entry) {
    if (Dwarf_Die unit; dwarf_diecu(&entry, &unit, nullptr, nullptr) != nullptr) {
      add_children(unit, Role::global);
    }
  }
};

}  // namespace

std::vector<Variable> variables_at(Locations& locations, const Instance& instance, uint64_t address,
                                   bool at_return) {
  Collector collector{locations, instance, address};
  Dwarf_Die entry = instance.entry();
  if (at_return) {
    collector.variables.push_back(collector.describe("$retval", Role::result, entry));
    collector.variables.back().locate = [] { return Operand::fetched("$retval"); };
  } else {
    collector.add_scope(entry, 0);
  }
  collector.add_unit_of(entry);
  if (const auto origin = referent_of(entry, DW_AT_abstract_origin);
      origin && origin->cu != entry.cu) {
    collector.add_unit_of(*origin);
  }
  return std::move(collector.variables);
}

}  // namespace phost::probe
