// The kernel's performance monitoring units, as sysfs describes them.
#pragma once

#include <linux/perf_event.h>

#include <span>

#include "syntax.hpp"

namespace phost::perf {

class Pmu {
 public:
  // `sysfs` is where sysfs is mounted.
  static std::optional<Pmu> find(const std::string& sysfs, const std::string& name);
  static std::vector<Pmu> all(const std::string& sysfs);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] uint32_t type() const { return type_; }
  // The processors that it can be opened on, or empty for all.
  [[nodiscard]] std::vector<int32_t> cpus() const;
  // Whether it is the counters of one kind of core in a processor that may have several.
  [[nodiscard]] bool is_core_kind() const;
  // How many branches it can record, or 0 if it does not say.
  [[nodiscard]] uint32_t branch_capacity() const;

  // An event that it names. Its counts are in `unit` once they are multiplied by `scale`.
  struct Alias {
    std::string terms;
    std::string scale;
    std::string unit;
  };
  [[nodiscard]] std::vector<std::string> alias_names() const;
  // In any case of letters.
  [[nodiscard]] std::optional<Alias> find_alias(const std::string& name) const;
  [[nodiscard]] Alias read_alias(const std::string& name) const;

  // Applies terms that name its formats and its aliases. Returns the alias, if there is one.
  Alias configure(std::span<const Term> terms, perf_event_attr& attr) const;

 private:
  Pmu(std::string name, std::string folder, uint32_t type)
      : name_(std::move(name)), folder_(std::move(folder)), type_(type) {}

  [[nodiscard]] std::optional<std::string> read(const std::string& file) const;
  void set_format(const Term& term, perf_event_attr& attr) const;

  std::string name_;
  std::string folder_;
  uint32_t type_;
};

// The attr's member that "config", "config1" or "config2" names, or null.
__u64* config_member(std::string_view name, perf_event_attr& attr);

}  // namespace phost::perf
