#include "uapi.hpp"

#include <algorithm>
#include <phost/cxx/error.hpp>

namespace phost::beauty {
namespace {

template <class Row>
const Row* find_named(std::span<const Row> rows, std::string_view name) {
  const auto found =
      std::lower_bound(rows.begin(), rows.end(), name,
                       [](const Row& row, std::string_view wanted) { return row.name < wanted; });
  return found != rows.end() && found->name == name ? &*found : nullptr;
}

const phost_uapi& tables_of(const phost_abi& abi) {
  if (abi.uapi == nullptr) {
    throw Error(PHOST_UNSUPPORTED, std::string("there are no syscall tables for ") + abi.name,
                "install an architecture plugin that has them");
  }
  return *abi.uapi;
}

bool by_value(const Constant& left, const Constant& right) { return left.value < right.value; }

}  // namespace

Uapi::Uapi(const phost_abi& abi) : own_(tables_of(abi)) {}

std::optional<uint64_t> Uapi::own_constant(std::string_view name) const {
  const auto* found = find_named<phost_constant>({own_.constants, own_.constant_count}, name);
  return found != nullptr ? std::optional(found->value) : std::nullopt;
}

std::optional<uint64_t> Uapi::constant(std::string_view name) const {
  const Constant* found = find_named(declared_constants, name);
  if (found == nullptr) {
    throw Error(PHOST_FAILED, "the tables lack " + std::string(name),
                "run scripts/generate-tables");
  }
  return found->mark == varies ? own_constant(name) : found->value;
}

bool Uapi::declares(std::string_view constant) {
  return find_named(declared_constants, constant) != nullptr;
}

const phost_type_layout* Uapi::layout(std::string_view tag) const {
  return find_named<phost_type_layout>({own_.layouts, own_.layout_count}, tag);
}

const NameTable* Uapi::table(std::string_view name) { return find_named(name_tables, name); }

phost_names Uapi::names(const NameTable& table) {
  const auto marked = [](const phost_name& name) { return name.reserved == varies; };
  if (std::none_of(table.names.begin(), table.names.end(), marked)) {
    return {table.names.data(), table.unknown, table.names.size()};
  }
  std::vector<phost_name>& names = completed_.emplace_back();
  for (const phost_name& name : table.names) {
    if (!marked(name)) {
      names.push_back(name);
    } else if (const auto value = own_constant(name.text)) {
      names.push_back({*value, name.mask != 0 ? name.mask : *value, name.text, name.prefix});
    }
  }
  return {names.data(), table.unknown, names.size()};
}

std::span<const Constant> Uapi::requests(uint32_t code) {
  if (requests_.empty()) {
    for (const Constant& request : ioctl_requests) {
      if (const auto value = request.mark == varies ? own_constant(request.name) : request.value) {
        requests_.push_back({request.name, *value});
      }
    }
    std::stable_sort(requests_.begin(), requests_.end(), by_value);
  }
  const auto range =
      std::equal_range(requests_.begin(), requests_.end(), Constant{nullptr, code}, by_value);
  return {range.first, range.second};
}

}  // namespace phost::beauty
