#include "subjects/btf_types.hpp"

#include <bpf/btf.h>
#include <fmt/core.h>
#include <unistd.h>

#include <phost/cxx/error.hpp>

namespace phost::probe {
namespace {

Type type_of(const btf* types, uint32_t id);

std::vector<Member> members_of(const btf* types, const btf_type* record) {
  std::vector<Member> members;
  for (uint32_t i = 0; i < btf_vlen(record); ++i) {
    const btf_member& member = btf_members(record)[i];
    members.push_back({btf__name_by_offset(types, member.name_off),
                       btf_member_bit_offset(record, i), btf_member_bitfield_size(record, i),
                       type_of(types, member.type)});
  }
  return members;
}

Type type_of(const btf* types, uint32_t id) {
  const btf_type* entry = btf__type_by_id(types, btf__resolve_type(types, id));
  if (entry == nullptr) {
    return {};
  }
  Type type = {.size = static_cast<uint64_t>(std::max<int64_t>(btf__resolve_size(types, id), 0))};
  if (btf_is_int(entry)) {
    type.kind = Type::Kind::number;
    type.is_signed = (btf_int_encoding(entry) & BTF_INT_SIGNED) != 0;
    type.is_character = std::string_view("char") == btf__name_by_offset(types, entry->name_off);
  } else if (btf_is_any_enum(entry)) {
    type.kind = Type::Kind::number;
    type.is_signed = btf_kflag(entry);
  } else if (btf_is_ptr(entry)) {
    type.kind = Type::Kind::pointer;
    type.element = [=] { return type_of(types, entry->type); };
  } else if (btf_is_array(entry)) {
    type.kind = Type::Kind::array;
    type.element = [=] { return type_of(types, btf_array(entry)->type); };
  } else if (btf_is_composite(entry)) {
    type.kind = Type::Kind::record;
    type.members = [=] { return members_of(types, entry); };
  }
  return type;
}

std::string name_of(const btf* types, uint32_t id) {
  const btf_type* entry = btf__type_by_id(types, id);
  if (id == 0 || entry == nullptr) {
    return "void";
  }
  if (btf_is_ptr(entry) || btf_is_mod(entry)) {
    return name_of(types, entry->type) + (btf_is_ptr(entry) ? "*" : "");
  }
  const char* prefix = btf_is_struct(entry) || btf_is_fwd(entry) ? "struct "
                       : btf_is_union(entry)                     ? "union "
                       : btf_is_any_enum(entry)                  ? "enum "
                       : btf_is_func_proto(entry)                ? "(function_type)"
                                                                 : "";
  return prefix + std::string(btf__name_by_offset(types, entry->name_off));
}

Variable variable(const btf* types, std::string name, Variable::Role role, uint32_t type,
                  const std::string& fetch) {
  return {std::move(name), role, [=] { return type_of(types, type); },
          [=] { return name_of(types, type); },
          [=] { return fetch.empty() ? std::nullopt : std::optional(Operand::fetched(fetch)); }};
}

}  // namespace

const btf& BtfTypes::types_of(const std::string& module) {
  if (const auto known = loaded_.find(module); known != loaded_.end()) {
    return *known->second;
  }
  const std::string path = "/sys/kernel/btf/" + (module.empty() ? "vmlinux" : module);
  btf* base = module.empty() ? nullptr : const_cast<btf*>(&types_of(""));
  btf* types =
      ::access(path.c_str(), R_OK) == 0 ? btf__parse_raw_split(path.c_str(), base) : nullptr;
  if (types == nullptr) {
    throw Error(PHOST_UNSUPPORTED, os_error("variables need DWARF or " + path).what(),
                "install the kernel's debug package, or fetch arguments as $arg1, $arg2 and so on");
  }
  return *(loaded_[module] = std::shared_ptr<btf>(types, btf__free));
}

std::vector<Variable> BtfTypes::variables(const std::string& module, const std::string& function,
                                          bool at_return) {
  const btf* types = &types_of(module);
  const btf_type* found =
      btf__type_by_id(types, btf__find_by_name_kind(types, function.c_str(), BTF_KIND_FUNC));
  const btf_type* signature = found != nullptr ? btf__type_by_id(types, found->type) : nullptr;
  if (signature == nullptr) {
    return {};
  }
  if (at_return) {
    return {variable(types, "$retval", Variable::Role::result, signature->type, "$retval")};
  }
  // $argN counts registers. How many a structure takes depends on the ABI.
  const auto is_record = [&](uint32_t id) { return type_of(types, id).kind == Type::Kind::record; };
  bool counted = !is_record(signature->type);
  std::vector<Variable> variables;
  for (uint32_t i = 0; i < btf_vlen(signature) && btf_params(signature)[i].type != 0; ++i) {
    const btf_param& parameter = btf_params(signature)[i];
    const uint64_t size = type_of(types, parameter.type).size;
    counted &= size != 0 && size <= sizeof(void*);
    variables.push_back(variable(types, btf__name_by_offset(types, parameter.name_off),
                                 Variable::Role::parameter, parameter.type,
                                 counted ? fmt::format("$arg{}", i + 1) : ""));
  }
  return variables;
}

}  // namespace phost::probe
