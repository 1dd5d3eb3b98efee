// bpf(2), for plugins that need too little of it to link libbpf.
#pragma once

#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

namespace phost::procfs {

// `fill` sets the members that the command uses. The kernel refuses it unless all others are zero.
template <class Fill>
int bpf(int command, Fill fill) {
  bpf_attr request;
  std::memset(&request, 0, sizeof request);
  fill(request);
  return static_cast<int>(::syscall(SYS_bpf, command, &request, sizeof request));
}

}  // namespace phost::procfs
