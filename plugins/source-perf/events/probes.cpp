#include "probes.hpp"

#include "pmu.hpp"

namespace phost::perf {
namespace {

// The name that perf gives a return probe can stand for its definition.
std::string definition_of(const TracepointName& name) {
  constexpr std::string_view suffix = "__return";
  std::string text = name.system.starts_with("sdt_") ? name.system + ":" + name.name : name.name;
  const size_t end = std::min(text.find(' '), text.size());
  if (std::string_view(text).substr(0, end).ends_with(suffix)) {
    text.replace(end - suffix.size(), 2, "%");
  }
  return text;
}

}  // namespace

bool ProbeFinder::names_probe(std::string_view text) {
  return text.starts_with("probe:") || text.starts_with("probe_") || text.starts_with("sdt_");
}

std::optional<TracepointName> ProbeFinder::select(const TracepointName& name, const char* program,
                                                  EventType& type) {
  const bool in_kernel = name.system == "probe";
  const std::optional<Pmu> pmu = Pmu::find(sysfs_, in_kernel ? "kprobe" : "uprobe");
  if (!pmu) {
    throw Error(PHOST_UNSUPPORTED,
                in_kernel ? "this kernel has no kprobes" : "this kernel has no uprobes",
                in_kernel ? "use a tracepoint, or a kernel built with CONFIG_KPROBE_EVENTS"
                          : "use a kernel built with CONFIG_UPROBE_EVENTS");
  }
  std::string object = name.system.substr(name.system.find('_') + 1);
  if (name.system.starts_with("sdt_") && program != nullptr) {
    object = program;
  }
  if (!probes_) {
    probes_ = std::make_unique<Instance<phost_probes>>(host_, PHOST_PROBES_ID);
  }
  const phost_probe_options options = {.size = sizeof options,
                                       .flags = flags_,
                                       .object = in_kernel ? nullptr : object.c_str(),
                                       .program = program};
  auto probe = sized<phost_prepared_probe>();
  check((*probes_)->prepare, probes_->get(), &options, definition_of(name).c_str(), &probe);
  type.label = name.name.find_first_of(" \t=") == std::string::npos
                   ? name.system + ":" + name.name
                   : std::string(probe.group) + ":" + probe.event;
  if (probe.tracepoint_group != nullptr) {
    return TracepointName{probe.tracepoint_group, probe.event};
  }
  const Term at_return[] = {{"retprobe", probe.at_return != 0 ? "1" : "0"}};
  pmu->configure(at_return, type.attributes);
  type.kind = PHOST_TYPE_PROBE;
  for (const phost_probe_site& site : std::span(probe.sites, probe.site_count)) {
    type.sites.push_back({site.name, site.offset});
  }
  return std::nullopt;
}

}  // namespace phost::perf
