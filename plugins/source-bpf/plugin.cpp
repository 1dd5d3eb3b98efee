#include <phost/cxx/source.hpp>

#include "source.hpp"

namespace phost::bpf {
namespace {

constexpr phost_source source = source_table<Source>({
    .feeds = PHOST_FEED_SYSCALLS | PHOST_FEED_TOTALS | PHOST_FEED_SIGNALS | PHOST_FEED_STATUS,
    .priority = 100,
    .accepts = Source::accepts,
});
constexpr phost_interface provides[] = {{PHOST_SOURCE_ID, "bpf", &source}, {}};
constexpr const char* needs[] = {PHOST_PERF_EVENTS_ID, nullptr};

}  // namespace
}  // namespace phost::bpf

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "source-bpf",
    .version = PHOST_VERSION,
    .summary = "syscalls, probes and whole stacks through BPF",
    .provides = phost::bpf::provides,
    .needs = phost::bpf::needs,
};
