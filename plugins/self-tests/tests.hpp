// Tests that run phost as a user does, on programs whose behaviour is known.
#pragma once

#include <phost/plugin.h>

namespace phost::self_tests {

void traces_syscalls_with_bpf(const phost_host& host);
void traces_syscalls_with_ptrace(const phost_host& host);
void sees_every_exit(const phost_host& host);
void traces_tracepoints(const phost_host& host);
void samples_threads(const phost_host& host);
void records_to_a_pipe(const phost_host& host);
void unwinds_with_dwarf(const phost_host& host);
void names_inlined_frames(const phost_host& host);
void probes_inet_pton(const phost_host& host);

}  // namespace phost::self_tests
