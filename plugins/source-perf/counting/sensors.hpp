// The sensors of hwmon, under the names that perf gives them.
#pragma once

#include <vector>

#include "events/syntax.hpp"
#include "gauge.hpp"

namespace phost::perf {

struct Sensor {
  std::string device;   // "hwmon3"
  std::string chip;     // "hwmon_coretemp", or the device if two chips have that name
  std::string channel;  // "temp2"
  std::string name;     // "temp_core_0" if it has a label, and otherwise the channel
  std::string description;
  Gauge gauge;
};

std::vector<Sensor> all_sensors(const std::string& sysfs);

// NAME on any chip, or CHIP/NAME/. Does not look at sysfs for what cannot be a sensor's name.
std::vector<Gauge> find_sensors(const std::string& sysfs, const EventText& event);

}  // namespace phost::perf
