#include <phost/cxx/source.hpp>

#include "reading/file_source.hpp"
#include "tools/tools.hpp"
#include "writing/recorder.hpp"

namespace phost::file {
namespace {

constexpr phost_source source = source_table<FileSource>({.feeds = PHOST_FEED_RECORDING});

constexpr phost_recorder recorder = {
    .size = sizeof(phost_recorder),
    .open =
        [](const phost_host* host, const phost_recorder_options* options, void** instance,
           phost_error* error) {
          return guard(error, [&] { *instance = new Recorder(*host, *options); });
        },
    .write =
        [](void* instance, const phost_event* event, const phost_frame* frames,
           uint32_t frame_count, uint32_t end, phost_error* error) {
          return guard(error, [&] {
            static_cast<Recorder*>(instance)->write(*event, {{frames, frame_count}, end});
          });
        },
    .flush =
        [](void* instance, phost_error* error) {
          return guard(error, [&] { static_cast<Recorder*>(instance)->flush(); });
        },
    .written_bytes =
        [](void* instance) { return static_cast<Recorder*>(instance)->written_bytes(); },
    .finish =
        [](void* instance, phost_recorder_totals* totals, phost_error* error) {
          return guard(error, [&] { static_cast<Recorder*>(instance)->finish(*totals); });
        },
    .close = close_instance<Recorder>,
};

constexpr phost_recording_tools tools = {
    .size = sizeof(phost_recording_tools),
    .describe =
        [](const phost_host* host, const char* path, uint32_t topic, phost_lines* out,
           phost_error* error) {
          return guard(error, [&] { describe(*host, path, topic, *out); });
        },
    .inject =
        [](const phost_host* host, const char* input, const char* output, uint32_t what,
           phost_error* error) {
          return guard(error, [&] { inject(*host, input, output, what); });
        },
    .cache =
        [](const phost_host* host, uint32_t action, const char* path, phost_lines* out,
           phost_error* error) {
          return guard(error,
                       [&] { work_on_cache(*host, action, path != nullptr ? path : "", *out); });
        },
};

constexpr phost_interface provides[] = {{PHOST_SOURCE_ID, "file", &source},
                                        {PHOST_RECORDER_ID, "file", &recorder},
                                        {PHOST_RECORDING_TOOLS_ID, "file", &tools},
                                        {}};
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
