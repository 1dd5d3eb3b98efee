#include "pmu.hpp"

#include <fmt/core.h>
#include <strings.h>

#include "kernel/number_list.hpp"

namespace phost::perf {
namespace {

constexpr const char* devices = "/bus/event_source/devices/";

}  // namespace

__u64* config_member(std::string_view name, perf_event_attr& attr) {
  if (name == "config") {
    return &attr.config;
  }
  if (name == "config1") {
    return &attr.config1;
  }
  return name == "config2" ? &attr.config2 : nullptr;
}

std::optional<Pmu> Pmu::find(const std::string& sysfs, const std::string& name) {
  std::string folder = sysfs + devices + name + "/";
  const std::optional<std::string> type = procfs::read_line(folder + "type");
  if (!type) {
    return std::nullopt;
  }
  return Pmu(name, std::move(folder), procfs::leading_number<uint32_t>(*type));
}

std::vector<Pmu> Pmu::all(const std::string& sysfs) {
  std::vector<Pmu> pmus;
  for (const std::string& name : procfs::list_directory(sysfs + devices)) {
    if (std::optional<Pmu> pmu = find(sysfs, name)) {
      pmus.push_back(std::move(*pmu));
    }
  }
  return pmus;
}

std::optional<std::string> Pmu::read(const std::string& file) const {
  return procfs::read_line(folder_ + file);
}

std::vector<int32_t> Pmu::cpus() const {
  return expand_number_list(read(is_core_kind() ? "cpus" : "cpumask").value_or(""));
}

bool Pmu::is_core_kind() const { return read("cpus").has_value(); }

uint32_t Pmu::branch_capacity() const {
  return procfs::leading_number<uint32_t>(read("caps/branches").value_or(""));
}

std::vector<std::string> Pmu::alias_names() const {
  std::vector<std::string> names = procfs::list_directory(folder_ + "events");
  // Files with these suffixes describe an alias.
  std::erase_if(names, [](const std::string& name) {
    return name.ends_with(".scale") || name.ends_with(".unit") || name.ends_with(".per-pkg") ||
           name.ends_with(".snapshot");
  });
  return names;
}

Pmu::Alias Pmu::read_alias(const std::string& name) const {
  const auto part = [&](const char* suffix) {
    return read("events/" + name + suffix).value_or("");
  };
  return {part(""), part(".scale"), part(".unit")};
}

std::optional<Pmu::Alias> Pmu::find_alias(const std::string& name) const {
  for (const std::string& file : alias_names()) {
    if (::strcasecmp(file.c_str(), name.c_str()) == 0) {
      return read_alias(file);
    }
  }
  return std::nullopt;
}

// A format such as "config:0-7,32-35" gives the bits that take the value's, from the lowest up.
void Pmu::set_format(const Term& term, perf_event_attr& attr) const {
  if (__u64* member = config_member(term.key, attr)) {
    *member = term.number();
    return;
  }
  const std::optional<std::string> format = read("format/" + term.key);
  if (!format) {
    std::string known = "config";
    for (const std::string& key : procfs::list_directory(folder_ + "format")) {
      known += ", " + key;
    }
    throw bad_event(fmt::format("the PMU '{}' has no term or event '{}'", name_, term.key),
                    fmt::format("its terms are {}; its events are in {}events", known, folder_));
  }
  std::string_view bits = *format;
  __u64* member = config_member(procfs::take_until(bits, ':'), attr);
  const std::vector<int32_t> positions = expand_number_list(bits);
  if (member == nullptr || positions.empty() || std::ranges::max(positions) > 63) {
    throw Error(PHOST_UNSUPPORTED,
                fmt::format("the term '{}' has the unknown format '{}'", term.key, *format));
  }
  uint64_t value = term.number();
  for (const int32_t position : positions) {
    *member = (*member & ~(uint64_t{1} << position)) | (value & 1) << position;
    value >>= 1;
  }
  if (value != 0) {
    throw bad_event(fmt::format("the term '{}' is at most {}", term.key,
                                (uint64_t{1} << positions.size()) - 1));
  }
}

Pmu::Alias Pmu::configure(std::span<const Term> terms, perf_event_attr& attr) const {
  attr.type = type_;
  Alias used;
  std::vector<Term> own;
  std::vector<Term> implied;
  for (const Term& term : terms) {
    const bool by_name = term.key == "event" && term.value && !parse_number(*term.value);
    const std::optional<uint64_t> raw =
        term.key.starts_with('r') ? parse_number(term.key.substr(1), 16) : std::nullopt;
    if (!by_name && (term.value || read("format/" + term.key))) {
      own.push_back(term);
    } else if (const auto alias = find_alias(term.value.value_or(term.key))) {
      std::ranges::move(split_terms(alias->terms), std::back_inserter(implied));
      used = *alias;
    } else {
      own.push_back(raw ? Term{"config", std::to_string(*raw)} : term);
    }
  }
  // The user's terms override an alias's, and fill in those that it leaves as "?".
  for (const Term& term : implied) {
    if (std::ranges::find(own, term.key, &Term::key) != own.end()) {
      continue;
    }
    if (term.value == "?") {
      throw bad_event(fmt::format("it needs a value for the term '{}'", term.key));
    }
    set_format(term, attr);
  }
  for (const Term& term : own) {
    set_format(term, attr);
  }
  return used;
}

}  // namespace phost::perf
