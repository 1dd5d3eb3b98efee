#include <phost/cxx/source.hpp>

#include "counting/counter_set.hpp"
#include "event_lists.hpp"
#include "events/event_parser.hpp"
#include "kernel/program_attachment.hpp"
#include "source/perf_source.hpp"
#include "syscall_signatures.hpp"

namespace phost::perf {
namespace {

constexpr phost_source source = source_table<PerfSource>({
    .feeds = PHOST_FEED_MAPPINGS | PHOST_FEED_SWITCHES,
    .priority = 50,
    .accepts =
        [](const phost_sample_request* request) { return request->type->attr.size != 0 ? 1 : 0; },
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

CounterSet& counter_set(void* instance) { return *static_cast<CounterSet*>(instance); }

constexpr phost_counters counters = {
    .size = sizeof(phost_counters),
    .open = open_instance<CounterSet>,
    .add =
        [](void* instance, const char* text, const char* filter, const phost_counter* const** added,
           uint64_t* count, phost_error* error) {
          return guard(error, [&] {
            const auto& latest = counter_set(instance).add(text, filter);
            *added = latest.data();
            *count = latest.size();
          });
        },
    .prepare =
        [](void* instance, const phost_counting* counting, phost_error* error) {
          return guard(error, [&] { counter_set(instance).prepare(*counting); });
        },
    .enable =
        [](void* instance, phost_error* error) {
          return guard(error, [&] { counter_set(instance).run().enable(); });
        },
    .read =
        [](void* instance, phost_readings* readings, phost_error* error) {
          return guard(error, [&] { *readings = counter_set(instance).run().read(); });
        },
    .constant =
        [](void* instance, const char* name, const phost_target* target, double* value,
           phost_error* error) {
          return guard(error, [&] { *value = counter_set(instance).constant(name, *target); });
        },
    .close = close_instance<CounterSet>,
};

constexpr phost_syscall_names syscall_names = {.size = sizeof(phost_syscall_names),
                                               .by_name = find_syscall_signature};

constexpr phost_interface provides[] = {
    {PHOST_SOURCE_ID, "perf", &source},
    {PHOST_PERF_EVENTS_ID, "perf", &events},
    {PHOST_SYSCALL_NAMES_ID, "tracefs", &syscall_names},
    {PHOST_COUNTERS_ID, "perf", &counters},
    {PHOST_EVENT_LIST_ID, "hardware", &event_list<list_hardware>},
    {PHOST_EVENT_LIST_ID, "software", &event_list<list_software>},
    {PHOST_EVENT_LIST_ID, "cache", &event_list<list_caches>},
    {PHOST_EVENT_LIST_ID, "tool", &event_list<list_tool_events>},
    {PHOST_EVENT_LIST_ID, "pmu", &event_list<list_pmu_events>},
    {PHOST_EVENT_LIST_ID, "hwmon", &event_list<list_sensors>},
    {PHOST_EVENT_LIST_ID, "tracepoint", &event_list<list_tracepoints>},
    {}};
constexpr const char* needs[] = {PHOST_PROBES_ID, PHOST_CGROUP_COUNTERS_ID, nullptr};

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
