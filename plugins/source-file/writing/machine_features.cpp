#include "machine_features.hpp"

#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include <chrono>
#include <phost/cxx/source.hpp>

#include "format/byte_writer.hpp"
#include "procfs/kernel_file.hpp"

namespace phost::file {
namespace {

constexpr std::string_view pmu_folder = "/sys/bus/event_source/devices/";

std::string text_feature(std::string_view text) {
  ByteWriter out;
  out.counted(text);
  return out.bytes();
}

template <class... Numbers>
std::string number_feature(Numbers... numbers) {
  ByteWriter out;
  (out.put(numbers), ...);
  return out.bytes();
}

std::string command_feature(const char* const* words) {
  ByteWriter out;
  uint32_t count = 0;
  for (; words[count] != nullptr; ++count) {
    out.counted(words[count]);
  }
  return number_feature(count) + out.bytes();
}

std::string cpu_description() {
  const std::string info = procfs::read_file("/proc/cpuinfo", AT_FDCWD, 4096).value_or("");
  for (std::string_view lines = info; !lines.empty();) {
    std::string_view line = procfs::take_until(lines, '\n');
    if (procfs::take_until(line, ':').starts_with("model name") && !line.empty()) {
      return std::string(line.substr(1));
    }
  }
  return "";
}

void add_pmus(Header& header) {
  const std::vector<std::string> names = procfs::list_directory(std::string(pmu_folder));
  ByteWriter mappings;
  mappings.u32(names.size());
  for (const std::string& name : names) {
    const std::string folder = std::string(pmu_folder) + name;
    mappings.u32(
        procfs::leading_number<uint32_t>(procfs::read_line(folder + "/type").value_or("")));
    mappings.counted(name);
    if (const auto branches = procfs::read_line(folder + "/caps/branches")) {
      header.features.try_emplace(feature::cpu_pmu_caps, branch_capacity_feature(*branches));
    }
  }
  if (!names.empty()) {
    header.features[feature::pmu_mappings] = mappings.bytes();
  }
}

// Ties the events' clock to the time of day.
std::string clock_feature() {
  constexpr uint32_t version = 1;
  const std::chrono::nanoseconds wall = std::chrono::system_clock::now().time_since_epoch();
  return number_feature(version, uint32_t{CLOCK_MONOTONIC}, int64_t{wall.count()}, monotonic_ns());
}

}  // namespace

std::string branch_capacity_feature(std::string_view capacity) {
  return number_feature(uint32_t{1}) + text_feature("branches") + text_feature(capacity);
}

void add_machine_features(Header& header, const char* const* command_line) {
  utsname system{};
  uname(&system);
  struct sysinfo memory{};
  sysinfo(&memory);

  std::map<uint32_t, std::string>& features = header.features;
  features[feature::hostname] = text_feature(system.nodename);
  features[feature::os_release] = text_feature(system.release);
  features[feature::version] = text_feature("phost " PHOST_VERSION);
  features[feature::arch] = text_feature(system.machine);
  features[feature::cpu_count] = number_feature(get_nprocs_conf(), get_nprocs());
  features[feature::total_memory] =
      number_feature(uint64_t{memory.totalram} * memory.mem_unit / 1024);
  features[feature::clock_data] = clock_feature();
  if (const std::string description = cpu_description(); !description.empty()) {
    features[feature::cpu_description] = text_feature(description);
  }
  if (command_line != nullptr) {
    features[feature::command_line] = command_feature(command_line);
  }
  add_pmus(header);
}

}  // namespace phost::file
