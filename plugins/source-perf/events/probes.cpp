#include "probes.hpp"

#include "pmu.hpp"
#include "procfs/kernel_file.hpp"

namespace phost::perf {
namespace {

bool remove_return_suffix(std::string& function) {
  for (const std::string_view suffix : {"%return", "__return"}) {
    if (function.ends_with(suffix)) {
      function.resize(function.size() - suffix.size());
      return true;
    }
  }
  return false;
}

ProbeSite kernel_site(std::string_view text) {
  const std::string function(procfs::take_until(text, '+'));
  const std::optional<uint64_t> offset = text.empty() ? 0 : parse_number(text);
  if (!offset) {
    throw bad_event("a probe's offset must be a number");
  }
  return {function, *offset};
}

}  // namespace

bool ProbeFinder::names_probe(const TracepointName& name) {
  return name.system == "probe" || name.system.starts_with("probe_");
}

std::vector<ProbeSite> ProbeFinder::user_sites(const std::string& object,
                                               const std::string& function, const char* program) {
  if (!symbols_) {
    symbols_ = std::make_unique<Instance<phost_symbols>>(host_, PHOST_SYMBOLS_ID);
  }
  const phost_function_site* found = nullptr;
  uint32_t count = 0;
  check((*symbols_)->find_function, symbols_->get(), object.c_str(), program, function.c_str(),
        &found, &count);
  std::vector<ProbeSite> sites;
  for (const phost_function_site& site : std::span(found, count)) {
    sites.push_back({site.path, site.offset});
  }
  return sites;
}

void ProbeFinder::select(const TracepointName& name, const char* program, EventType& type) {
  const bool in_kernel = name.system == "probe";
  const std::optional<Pmu> pmu = Pmu::find(sysfs_, in_kernel ? "kprobe" : "uprobe");
  if (!pmu) {
    throw Error(PHOST_UNSUPPORTED,
                in_kernel ? "this kernel has no kprobes" : "this kernel has no uprobes",
                in_kernel ? "use a tracepoint, or a kernel built with CONFIG_KPROBE_EVENTS"
                          : "use a kernel built with CONFIG_UPROBE_EVENTS");
  }
  std::string function = name.name;
  const Term at_return[] = {{"retprobe", remove_return_suffix(function) ? "1" : "0"}};
  pmu->configure(at_return, type.attributes);
  type.kind = PHOST_TYPE_PROBE;
  type.sites = in_kernel
                   ? std::vector{kernel_site(function)}
                   : user_sites(name.system.substr(name.system.find('_') + 1), function, program);
}

}  // namespace phost::perf
