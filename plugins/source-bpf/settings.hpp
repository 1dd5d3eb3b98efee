// A request, as the data that the BPF programs run on.
#pragma once

#include <phost/draft/source.h>

#include "bpf/shared.h"
#include "kernel_types.hpp"

namespace phost::bpf {

config make_config(const phost_source_request& request, const std::optional<KernelTypes>& types);

// `out` starts as zeros. Throws if the plans do not fit.
void fill_tables(const phost_source_request& request, tables& out);

}  // namespace phost::bpf
