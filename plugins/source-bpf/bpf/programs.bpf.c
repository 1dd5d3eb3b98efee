/* The one BPF object. It knows no architecture and no syscall: both come to it as data. */
#include "lifetime.h"
#include "samples.h"
#include "syscalls.h"

char program_license[] SEC("license") = "Dual MIT/GPL";
