// Syscalls as the running kernel's tracepoints describe them.
#pragma once

#include <phost/draft/syscall_names.h>

namespace phost::perf {

const phost_syscall_signature* find_syscall_signature(const char* name);

}  // namespace phost::perf
