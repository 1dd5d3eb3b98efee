#include <phost/cxx/self_test.hpp>

#include "tests.hpp"
#include "workloads.hpp"

namespace phost::self_tests {
namespace {

template <void (*Run)(uint64_t)>
constexpr phost_workload workload = {.size = sizeof(phost_workload),
                                     .run = [](uint64_t duration_ns, phost_error* error) {
                                       return guard(error, [&] { Run(duration_ns); });
                                     }};

constexpr phost_interface provides[] = {
    {PHOST_SELF_TEST_ID, "Syscalls and their arguments through BPF",
     &self_test<traces_syscalls_with_bpf>},
    {PHOST_SELF_TEST_ID, "Syscalls and their arguments through ptrace",
     &self_test<traces_syscalls_with_ptrace>},
    {PHOST_SELF_TEST_ID, "trace exit race", &self_test<sees_every_exit>},
    {PHOST_SELF_TEST_ID, "Tracepoints", &self_test<traces_tracepoints>},
    {PHOST_SELF_TEST_ID, "Sampling of every thread", &self_test<samples_threads>},
    {PHOST_SELF_TEST_ID, "Pipe recording", &self_test<records_to_a_pipe>},
    {PHOST_SELF_TEST_ID, "DWARF unwinding", &self_test<unwinds_with_dwarf>},
    {PHOST_SELF_TEST_ID, "Inline unwinding", &self_test<names_inlined_frames>},
    {PHOST_SELF_TEST_ID, "probe libc's inet_pton & backtrace it with ping",
     &self_test<probes_inet_pton>},
    {PHOST_WORKLOAD_ID, "noploop", &workload<noploop>},
    {PHOST_WORKLOAD_ID, "thloop", &workload<thloop>},
    {PHOST_WORKLOAD_ID, "leafloop", &workload<leafloop>},
    {PHOST_WORKLOAD_ID, "sqrtloop", &workload<sqrtloop>},
    {PHOST_WORKLOAD_ID, "brstack", &workload<brstack>},
    {PHOST_WORKLOAD_ID, "datasym", &workload<datasym>},
    {PHOST_WORKLOAD_ID, "landlock", &workload<landlock>},
    {PHOST_WORKLOAD_ID, "inlineloop", &workload<inlineloop>},
    {}};

}  // namespace
}  // namespace phost::self_tests

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "self-tests",
    .version = PHOST_VERSION,
    .summary = "checks of whether this machine can trace, and workloads for them",
    .provides = phost::self_tests::provides,
};
