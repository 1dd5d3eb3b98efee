// Probes that exist only while their descriptors are open.
#pragma once

#include <phost/draft/symbols.h>

#include <optional>
#include <phost/cxx/plugin.hpp>

#include "event_type.hpp"
#include "kernel/tracefs.hpp"

namespace phost::perf {

class ProbeFinder {
 public:
  ProbeFinder(const phost_host& host, std::string sysfs) : host_(host), sysfs_(std::move(sysfs)) {}

  // probe:FUNCTION[+OFFSET] or probe_OBJECT:FUNCTION, with "%return" or "__return" for its exit.
  static bool names_probe(const TracepointName& name);

  // `program` is the workload's executable, or null.
  void select(const TracepointName& name, const char* program, EventType& type);

 private:
  std::vector<ProbeSite> user_sites(const std::string& object, const std::string& function,
                                    const char* program);

  const phost_host& host_;
  std::string sysfs_;
  std::unique_ptr<Instance<phost_symbols>> symbols_;
};

}  // namespace phost::perf
