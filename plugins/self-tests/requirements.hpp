// What tests need of the machine, asked of the kernel itself so that a fault in phost cannot pass
// for a reason to skip. Each throws that reason.
#pragma once

namespace phost::self_tests {

void require_perf_events();
void require_bpf();
void require_ptrace();
void require_uprobes();
void require_tracepoints();

}  // namespace phost::self_tests
