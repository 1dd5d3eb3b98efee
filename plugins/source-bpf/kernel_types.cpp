#include "kernel_types.hpp"

#include <bpf/btf.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <phost/cxx/error.hpp>
#include <string_view>
#include <unordered_map>

namespace phost::bpf {
namespace {

constexpr const char* btf_file = "/sys/kernel/btf/vmlinux";

struct Field {
  std::string_view structure;
  std::string_view member;
  uint32_t kernel_fields::*offset;
  bool required;
};

#define REQUIRED(structure, member) \
  {#structure, #member, &kernel_fields::structure##__##member, true},
#define OPTIONAL(structure, member) \
  {#structure, #member, &kernel_fields::structure##__##member, false},
constexpr Field wanted_fields[] = {KERNEL_FIELDS(REQUIRED, OPTIONAL)};

// Looks inside anonymous structures and unions too.
std::optional<uint32_t> offset_of(const btf* types, const btf_type* type, std::string_view name) {
  for (uint32_t i = 0; type != nullptr && btf_is_composite(type) && i < btf_vlen(type); ++i) {
    const btf_member& member = btf_members(type)[i];
    const uint32_t offset = btf_member_bit_offset(type, i) / 8;
    if (member.name_off == 0) {
      const btf_type* inner = btf__type_by_id(types, btf__resolve_type(types, member.type));
      if (const auto within = offset_of(types, inner, name)) {
        return offset + *within;
      }
    } else if (name == btf__name_by_offset(types, member.name_off)) {
      return offset;
    }
  }
  return std::nullopt;
}

}  // namespace

bool kernel_has_btf() { return access(btf_file, R_OK) == 0; }

std::optional<KernelTypes> read_kernel_types() {
  if (!kernel_has_btf()) {
    return std::nullopt;
  }
  const std::unique_ptr<btf, decltype(&btf__free)> types(btf__parse_raw(btf_file), btf__free);
  if (!types) {
    throw Error(PHOST_UNSUPPORTED, os_error(std::string("libbpf cannot read ") + btf_file).what(),
                "upgrade libbpf");
  }

  KernelTypes found;
  std::unordered_map<std::string_view, uint32_t> structures{{"path", 0}, {"pt_regs", 0}};
  for (const Field& field : wanted_fields) {
    structures[field.structure] = 0;
  }
  for (uint32_t id = 1, count = btf__type_cnt(types.get()); id < count; ++id) {
    const btf_type* type = btf__type_by_id(types.get(), id);
    if (btf_is_struct(type)) {
      const auto wanted = structures.find(btf__name_by_offset(types.get(), type->name_off));
      if (wanted != structures.end() && wanted->second == 0) {
        wanted->second = id;
      }
    } else if (btf_is_typedef(type)) {
      found.has_prepare_exec |= std::string_view("btf_trace_sched_prepare_exec") ==
                                btf__name_by_offset(types.get(), type->name_off);
    } else if (btf_is_func(type) && std::strcmp(btf__name_by_offset(types.get(), type->name_off),
                                                "bpf_rdonly_cast") == 0) {
      found.casts.function = id;
    }
  }
  if (found.casts.function != 0) {
    found.casts = {found.casts.function, structures["dentry"], structures["mount"],
                   structures["path"], structures["pt_regs"]};
  }
  for (const Field& field : wanted_fields) {
    const auto offset = offset_of(
        types.get(), btf__type_by_id(types.get(), structures[field.structure]), field.member);
    if (!offset && field.required) {
      throw Error(PHOST_UNSUPPORTED,
                  "this kernel's struct " + std::string(field.structure) + " has no member " +
                      std::string(field.member),
                  "upgrade phost, or use --plugin source-ptrace");
    }
    found.fields.*field.offset = offset.value_or(0);
  }
  return found;
}

}  // namespace phost::bpf
