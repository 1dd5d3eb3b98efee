// The numbers of the perf.data format, and phost's limits on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <phost/cxx/reader.hpp>

namespace phost::file {

constexpr uint64_t file_magic = 0x32454c4946524550;  // "PERFILE2" when little-endian
constexpr uint64_t pipe_header_size = 16;
constexpr uint64_t file_header_size = 104;
constexpr uint64_t featureless_header_size = 72;
constexpr size_t section_size = 16;  // an offset and a size
constexpr size_t record_header_size = 8;
constexpr size_t max_record_size = 65528;

// The records that perf adds to the kernel's.
namespace record {
constexpr uint32_t attr = 64;
constexpr uint32_t event_type = 65;
constexpr uint32_t tracing_data = 66;
constexpr uint32_t build_id = 67;
constexpr uint32_t finished_round = 68;
constexpr uint32_t auxtrace = 71;
constexpr uint32_t event_update = 78;
constexpr uint32_t feature = 80;
constexpr uint32_t compressed = 81;
constexpr uint32_t finished_init = 82;
constexpr uint32_t compressed2 = 83;
constexpr uint32_t first_of_perf = attr;
}  // namespace record

constexpr uint64_t update_of_name = 2;

namespace feature {
constexpr uint32_t tracing_data = 1;
constexpr uint32_t build_id = 2;
constexpr uint32_t hostname = 3;
constexpr uint32_t os_release = 4;
constexpr uint32_t version = 5;
constexpr uint32_t arch = 6;
constexpr uint32_t cpu_count = 7;
constexpr uint32_t cpu_description = 8;
constexpr uint32_t cpu_id = 9;
constexpr uint32_t total_memory = 10;
constexpr uint32_t command_line = 11;
constexpr uint32_t event_descriptions = 12;
constexpr uint32_t branch_stack = 15;
constexpr uint32_t pmu_mappings = 16;
constexpr uint32_t groups = 17;
constexpr uint32_t sample_time = 21;
constexpr uint32_t clock_resolution = 23;
constexpr uint32_t directory = 24;
constexpr uint32_t compression = 27;
constexpr uint32_t cpu_pmu_caps = 28;
constexpr uint32_t clock_data = 29;
constexpr uint32_t pmu_caps = 31;
constexpr uint32_t count = 256;
}  // namespace feature

// docs/limits.md states each of these.
namespace limit {
constexpr size_t events = 65536;
constexpr size_t ids = 4uz << 20;
constexpr size_t header_bytes = 256uz << 20;
constexpr size_t expanded_bytes = 256uz << 20;  // of one compressed record
constexpr size_t extension_bytes = 64uz << 20;  // of one event
}  // namespace limit

}  // namespace phost::file
