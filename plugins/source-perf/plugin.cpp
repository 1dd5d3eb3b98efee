#include <phost/cxx/source.hpp>

#include "events/event_parser.hpp"
#include "kernel/program_attachment.hpp"
#include "source/perf_source.hpp"
#include "syscall_signatures.hpp"

namespace phost::perf {
namespace {

constexpr phost_source source = source_table<PerfSource>({
    .feeds = PHOST_FEED_MAPPINGS | PHOST_FEED_SWITCHES,
    .priority = 50,
    .accepts = [](const phost_sample_request*) { return 1; },
});

constexpr phost_perf_events events = {
    .size = sizeof(phost_perf_events),
    .open = open_instance<EventParser>,
    .parse =
        [](void* instance, const phost_event_spec* spec, const phost_event_type* const** types,
           uint64_t* count, phost_error* error) {
          return guard(error, [&] {
            const auto& parsed = static_cast<EventParser*>(instance)->parse(*spec);
            *types = parsed.data();
            *count = parsed.size();
          });
        },
    .attach_program =
        [](const phost_event_type* type, const phost_target* target, int32_t program,
           uint64_t cookie, phost_error* error) {
          return guard(error,
                       [&] { attach_program(EventType::of(*type), *target, program, cookie); });
        },
    .detach_program = [](const phost_event_type* type) { detach_program(EventType::of(*type)); },
    .close = close_instance<EventParser>,
};

constexpr phost_syscall_names syscall_names = {.size = sizeof(phost_syscall_names),
                                               .by_name = find_syscall_signature};

constexpr phost_interface provides[] = {{PHOST_SOURCE_ID, "perf", &source},
                                        {PHOST_PERF_EVENTS_ID, "perf", &events},
                                        {PHOST_SYSCALL_NAMES_ID, "tracefs", &syscall_names},
                                        {}};
constexpr const char* needs[] = {PHOST_SYMBOLS_ID, nullptr};

}  // namespace
}  // namespace phost::perf

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "source-perf",
    .version = PHOST_VERSION,
    .summary = "counters, tracepoints, probes and process changes, through perf_event",
    .provides = phost::perf::provides,
    .needs = phost::perf::needs,
};
