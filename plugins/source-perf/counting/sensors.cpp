#include "sensors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "procfs/kernel_file.hpp"

namespace phost::perf {
namespace {

struct Quantity {
  std::string_view prefix;
  const char* description;
  const char* unit;
  double scale;
  bool grows = false;
};

// The units are those of the kernel's Documentation/hwmon/sysfs-interface.rst.
constexpr Quantity quantities[] = {
    {"curr", "Current", "A", 1e-3},      {"energy", "Energy", "J", 1e-6, true},
    {"fan", "Fan speed", "rpm", 1},      {"freq", "Frequency", "Hz", 1},
    {"humidity", "Humidity", "%", 1e-3}, {"in", "Voltage", "V", 1e-3},
    {"power", "Power", "W", 1e-6},       {"temp", "Temperature", "'C", 1e-3},
};

const Quantity* quantity_of(std::string_view name) {
  const size_t end = name.find_first_of("_0123456789");
  const auto* found = std::ranges::find(quantities, name.substr(0, end), &Quantity::prefix);
  return end != std::string_view::npos && found != std::end(quantities) ? found : nullptr;
}

// In lower case, and without the punctuation of the event syntax.
std::string event_name(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') {
      letter += 'a' - 'A';
    } else if (std::string_view(" \t:,/{}='").contains(letter)) {
      letter = '_';
    }
  }
  return text;
}

Gauge gauge_of(const Quantity& quantity, const std::string& path) {
  return {.unit = quantity.unit,
          .scale = quantity.scale,
          .grows = quantity.grows,
          .read = [path](const Gauge::Subject&) -> std::optional<double> {
            const std::optional<std::string> text = procfs::read_line(path);
            if (!text) {
              return std::nullopt;
            }
            return procfs::leading_number<int64_t>(*text);
          }};
}

}  // namespace

std::vector<Sensor> all_sensors(const std::string& sysfs) {
  constexpr std::string_view input = "_input";
  std::vector<Sensor> sensors;
  std::map<std::string, int> chips;
  for (const std::string& device : procfs::list_directory(sysfs + "/class/hwmon")) {
    const std::string folder = fmt::format("{}/class/hwmon/{}/", sysfs, device);
    const std::string maker = procfs::read_line(folder + "name").value_or(device);
    const std::string chip = "hwmon_" + event_name(maker);
    ++chips[chip];
    for (const std::string& file : procfs::list_directory(folder)) {
      const Quantity* quantity = quantity_of(file);
      if (quantity == nullptr || !file.ends_with(input)) {
        continue;
      }
      const std::string channel = file.substr(0, file.size() - input.size());
      const std::string label = procfs::read_line(folder + channel + "_label").value_or("");
      sensors.push_back(
          {device, chip, channel,
           label.empty() ? channel : fmt::format("{}_{}", quantity->prefix, event_name(label)),
           fmt::format("{} at {} of {}", quantity->description, label.empty() ? channel : label,
                       maker),
           gauge_of(*quantity, folder + file)});
    }
  }
  for (Sensor& sensor : sensors) {
    if (chips[sensor.chip] > 1) {
      sensor.chip = sensor.device;
    }
    sensor.gauge.name = fmt::format("{}/{}/", sensor.chip, sensor.name);
  }
  return sensors;
}

std::vector<Gauge> find_sensors(const std::string& sysfs, const EventText& event) {
  const bool on_chip = event.name.starts_with("hwmon") && !event.terms.empty();
  const std::string name = event_name(on_chip ? event.terms.front().key : event.name);
  std::vector<Gauge> gauges;
  if (quantity_of(name) != nullptr) {
    for (Sensor& sensor : all_sensors(sysfs)) {
      if ((name == sensor.name || name == sensor.channel) &&
          (!on_chip || event.name == sensor.chip || event.name == sensor.device)) {
        gauges.push_back(std::move(sensor.gauge));
      }
    }
  }
  if (on_chip && gauges.empty()) {
    throw bad_event(fmt::format("there is no sensor '{}'", event.text),
                    "'phost list hwmon' shows those that there are");
  }
  return gauges;
}

}  // namespace phost::perf
