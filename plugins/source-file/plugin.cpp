#include <phost/cxx/source.hpp>

#include "reading/file_source.hpp"

namespace phost::file {
namespace {

constexpr phost_source source = source_table<FileSource>({.feeds = PHOST_FEED_RECORDING});

constexpr phost_interface provides[] = {{PHOST_SOURCE_ID, "file", &source}, {}};
constexpr const char* needs[] = {PHOST_ARCH_ID, nullptr};

}  // namespace
}  // namespace phost::file

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "source-file",
    .version = PHOST_VERSION,
    .summary = "reads and writes perf.data recordings",
    .provides = phost::file::provides,
    .needs = phost::file::needs,
};
