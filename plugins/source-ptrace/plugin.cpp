#include <phost/cxx/source.hpp>

#include "source.hpp"

namespace phost::tracing {
namespace {

constexpr phost_source source = source_table<Source>({
    .feeds = PHOST_FEED_SYSCALLS | PHOST_FEED_SIGNALS | PHOST_FEED_STATUS | PHOST_FEED_MAPPINGS,
    .priority = 10,
    .stops_threads = 1,
});
constexpr phost_interface provides[] = {{PHOST_SOURCE_ID, "ptrace", &source}, {}};

}  // namespace
}  // namespace phost::tracing

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "source-ptrace",
    .version = PHOST_VERSION,
    .summary = "syscalls and whole stacks through ptrace, with no privilege",
    .provides = phost::tracing::provides,
};
