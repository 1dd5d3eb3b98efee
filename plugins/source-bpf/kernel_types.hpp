// What the running kernel's BTF says.
#pragma once

#include <optional>

#include "bpf/kernel_fields.h"

namespace phost::bpf {

struct KernelTypes {
  kernel_fields fields{};
  kernel_casts casts{};
  bool has_prepare_exec = false;  // the tracepoint sched_prepare_exec
};

bool kernel_has_btf();

// Empty without BTF. Throws if a required member is missing.
std::optional<KernelTypes> read_kernel_types();

}  // namespace phost::bpf
