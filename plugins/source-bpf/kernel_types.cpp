#include "kernel_types.hpp"

#include <unistd.h>

#include <string_view>
#include <unordered_map>

#include "btf_view.hpp"

namespace phost::bpf {
namespace {

constexpr const char* btf_file = "/sys/kernel/btf/vmlinux";

struct Field {
  std::string_view structure;
  std::string_view member;
  uint32_t kernel_fields::* offset;
  bool required;
};

#define REQUIRED(structure, member) \
  {#structure, #member, &kernel_fields::structure##__##member, true},
#define OPTIONAL(structure, member) \
  {#structure, #member, &kernel_fields::structure##__##member, false},
constexpr Field wanted_fields[] = {KERNEL_FIELDS(REQUIRED, OPTIONAL)};

// Looks inside anonymous structures and unions too.
std::optional<uint32_t> offset_of(const BtfView& btf, uint32_t id, std::string_view name) {
  const btf_type* type = btf.types()[id];
  while (type != nullptr && (btf_is_mod(type) || btf_is_typedef(type))) {
    type = btf.types()[type->type];
  }
  for (uint32_t i = 0; type != nullptr && btf_is_composite(type) && i < btf_vlen(type); ++i) {
    const btf_member& member = btf_members(type)[i];
    const uint32_t offset = btf_member_bit_offset(type, i) / 8;
    if (member.name_off == 0) {
      if (const auto within = offset_of(btf, member.type, name)) {
        return offset + *within;
      }
    } else if (name == btf.name(member.name_off)) {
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
  const BtfView btf(btf_file);
  KernelTypes found;
  found.has_prepare_exec = btf.offset_of("btf_trace_sched_prepare_exec") != 0;
  const uint32_t cast_name = btf.offset_of("bpf_rdonly_cast");
  std::unordered_map<std::string_view, uint32_t> structures{{"path", 0}, {"pt_regs", 0}};
  for (const Field& field : wanted_fields) {
    structures[field.structure] = 0;
  }
  for (uint32_t id = 1; id < btf.types().size(); ++id) {
    const btf_type* type = btf.types()[id];
    if (btf_is_struct(type)) {
      const auto wanted = structures.find(btf.name(type->name_off));
      if (wanted != structures.end() && wanted->second == 0) {
        wanted->second = id;
      }
    } else if (btf_is_func(type) && type->name_off == cast_name) {
      found.casts.function = id;
    }
  }
  if (found.casts.function != 0) {
    found.casts = {found.casts.function, structures["dentry"], structures["mount"],
                   structures["path"], structures["pt_regs"]};
  }
  for (const Field& field : wanted_fields) {
    const auto offset = offset_of(btf, structures[field.structure], field.member);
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
