#include "definitions.hpp"

#include <Poco/String.h>

#include <phost/cxx/plugin.hpp>

#include "metrics_file.hpp"
#include "procfs/kernel_file.hpp"

namespace phost::metrics {
namespace {

// In each, the event that comes first is the one beside which the metric is shown.
std::vector<Definition> built_in() {
  const std::string cpu_ns = R"((cpu\-clock if #target_cpu else task\-clock))";
  const std::string per_ns = " / " + cpu_ns;
  return {
      {"CPUs_utilized", cpu_ns + " / (duration_time * 1e9)", "Default;Software", "1CPUs",
       "How many processors were busy, on average"},
      {"cs_per_second", R"(context\-switches)" + per_ns, "Default;Software", "1e9cs/sec",
       "Context switches in a second of processor time"},
      {"migrations_per_second", R"(cpu\-migrations)" + per_ns, "Default;Software",
       "1e9migrations/sec", "Moves to another processor in a second of processor time"},
      {"page_faults_per_second", R"(page\-faults)" + per_ns, "Default;Software", "1e9faults/sec",
       "Page faults in a second of processor time"},
      {"cycles_frequency", "cycles" + per_ns, "Default", "1GHz", "The clock rate while running"},
      {"insn_per_cycle", "instructions / cycles", "Default", "1instructions",
       "Instructions retired in each cycle"},
      {"branch_frequency", "branches" + per_ns, "Default", "1000M/sec",
       "Millions of branches in a second of processor time"},
      {"branch_miss_rate", R"(branch\-misses / branches)", "Default", "100%",
       "The share of branches that were mispredicted"},
      {"l1d_miss_rate", R"(L1\-dcache\-load\-misses / L1\-dcache\-loads)", "Cache", "100%",
       "The share of loads that missed the first data cache"},
      {"llc_miss_rate", R"(LLC\-load\-misses / LLC\-loads)", "Cache", "100%",
       "The share of loads from the last cache that missed it"},
      {"dtlb_miss_rate", R"(dTLB\-load\-misses / dTLB\-loads)", "Cache", "100%",
       "The share of loads that missed the data TLB"},
  };
}

std::string folded(std::string_view name) { return Poco::toLower(Poco::trim(std::string(name))); }

}  // namespace

bool Definition::is_in(std::string_view group) const {
  for (std::string_view rest = groups; !rest.empty();) {
    if (folded(procfs::take_until(rest, ';')) == folded(group)) {
      return true;
    }
  }
  return false;
}

Definitions::Definitions(const phost_host& host) {
  for (Definition& definition : built_in()) {
    add(std::move(definition));
  }
  for (std::string_view paths = setting(host, "stat.metrics-files"); !paths.empty();) {
    if (const std::string path(procfs::take_until(paths, ':')); !path.empty()) {
      for (Definition& definition : read_metrics_file(path)) {
        add(std::move(definition));
      }
    }
  }
}

void Definitions::add(Definition definition) {
  const size_t position = positions_.emplace(folded(definition.name), all_.size()).first->second;
  (position < all_.size() ? all_[position] : all_.emplace_back()) = std::move(definition);
}

const Definition* Definitions::find(std::string_view name) const {
  const auto found = positions_.find(folded(name));
  return found != positions_.end() ? &all_[found->second] : nullptr;
}

}  // namespace phost::metrics
