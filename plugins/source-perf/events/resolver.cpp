#include "resolver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "generic_events.hpp"
#include "modifiers.hpp"
#include "sampling_terms.hpp"

namespace phost::perf {
namespace {

EventType& add(EventTypes& types, std::string label) {
  types.push_back(std::make_unique<EventType>());
  types.back()->label = std::move(label);
  return *types.back();
}

std::vector<Term> selecting_terms(const EventText& event) {
  std::vector<Term> terms = event.terms;
  std::erase_if(terms, is_sampling_term);
  return terms;
}

// An event that belongs to no named PMU has no formats.
void apply_config_terms(const EventText& event, EventType& type) {
  for (const Term& term : selecting_terms(event)) {
    __u64* member = config_member(term.key, type.attributes);
    if (member == nullptr) {
      throw bad_event(fmt::format("'{}' is not a term", term.key),
                      "the terms are period, freq, name, call-graph, max-stack, stack-size, "
                      "branch_type, config, config1 and config2");
    }
    *member = term.number();
  }
}

void add_pmu_event(EventTypes& types, std::string label, const Pmu& pmu,
                   std::span<const Term> terms) {
  EventType& type = add(types, std::move(label));
  // The software PMU has no aliases in sysfs, but perf's metrics write software/task-clock/.
  if (perf_event_attr named{}; !terms.empty() && select_generic_event(terms.front().key, named) &&
                               named.type == PERF_TYPE_SOFTWARE && pmu.type() == named.type) {
    type.attributes.config = named.config;
    terms = terms.subspan(1);
  }
  const Pmu::Alias alias = pmu.configure(terms, type.attributes);
  std::from_chars(alias.scale.data(), alias.scale.data() + alias.scale.size(), type.scale);
  type.unit = alias.unit;
  type.cpus = pmu.cpus();
  type.uncore = !type.cpus.empty() && !pmu.is_core_kind();
}

// False if it is gone, as another program's probe can be at any moment.
bool load_tracepoint(const TracepointName& name, EventType& type) {
  std::optional<std::string> format = read_tracepoint_format(name);
  if (!format) {
    if (errno == ENOENT || errno == ENODEV) {
      return false;
    }
    throw os_error(fmt::format("cannot read the format of {}:{}", name.system, name.name));
  }
  type.kind = PHOST_TYPE_TRACEPOINT;
  type.tracepoint = std::make_unique<tracepoint::Format>(std::move(*format));
  type.attributes.type = PERF_TYPE_TRACEPOINT;
  type.attributes.config = type.tracepoint->id();
  return true;
}

bool needs_core(const std::unique_ptr<EventType>& type) {
  return is_generic_hardware(type->attributes);
}

void bind_to_core(const Pmu& core, EventTypes& types) {
  for (const std::unique_ptr<EventType>& type : types) {
    type->cpus = core.cpus();
    if (needs_core(type)) {
      type->attributes.config |= uint64_t{core.type()} << PERF_PMU_TYPE_SHIFT;
      if (!type->named) {
        type->label = fmt::format("{}/{}/", core.name(), type->label);
      }
    }
  }
}

}  // namespace

std::string sysfs_root(const phost_host& host) {
  return std::string(setting(host, "perf.sysfs", "/sys"));
}

Resolver::Resolver(const phost_host& host, uint32_t probe_flags)
    : sysfs_(sysfs_root(host)),
      privilege_(setting(host, "perf.privilege")),
      probes_(host, sysfs_, probe_flags) {
  if (!privilege_.empty() && privilege_ != "user" && privilege_ != "kernel") {
    throw Error(PHOST_BAD_INPUT, "the setting perf.privilege is '" + privilege_ + "'",
                "make it user or kernel");
  }
}

EventTypes Resolver::select_counters(const std::string& name, const EventText& event) const {
  EventTypes types;
  if (perf_event_attr attr = {.size = sizeof attr}; select_generic_event(name, attr)) {
    add(types, event.text).attributes = attr;
    apply_config_terms(event, *types.back());
    return types;
  }
  std::vector<Term> terms = selecting_terms(event);
  if (const auto pmu = event.has_terms ? Pmu::find(sysfs_, name) : std::nullopt) {
    add_pmu_event(types, event.text, *pmu, terms);
    return types;
  }
  std::vector<Pmu> pmus = Pmu::all(sysfs_);
  std::erase_if(pmus, [&](const Pmu& pmu) { return !pmu.find_alias(name); });
  terms.insert(terms.begin(), Term{name});
  for (const Pmu& pmu : pmus) {
    const std::string qualified = fmt::format("{}/{}/{}", pmu.name(), name, event.modifiers);
    add_pmu_event(types, pmus.size() == 1 ? event.text : qualified, pmu, terms);
  }
  return types;
}

EventTypes Resolver::select_traced(EventText& event, const char* program) {
  const size_t colon = event.name.find(':');
  TracepointName pattern{event.name.substr(0, colon), event.name.substr(colon + 1)};
  // A doubled colon is part of a C++ function's name, and a probe's line or type follows one too.
  const bool is_probe = ProbeFinder::names_probe(event.name);
  if (const size_t last = pattern.name.rfind(':');
      last != std::string::npos && last > 0 && pattern.name[last - 1] != ':' &&
      (!is_probe ||
       (are_modifiers(pattern.name.substr(last + 1)) && !pattern.name.contains(' ')))) {
    event.modifiers += pattern.name.substr(last + 1);
    pattern.name.resize(last);
  }
  const std::string suffix =
      event.has_terms || event.modifiers.empty() ? "" : ":" + event.modifiers;
  EventTypes types;
  for (const TracepointName& name : find_tracepoints(pattern)) {
    if (!load_tracepoint(name,
                         add(types, fmt::format("{}:{}{}", name.system, name.name, suffix)))) {
      types.pop_back();
    }
  }
  if (types.empty() && is_probe) {
    EventType& type = add(types, "");
    if (const std::optional<TracepointName> made = probes_.select(pattern, program, type);
        made && !load_tracepoint(*made, type)) {
      throw os_error("its probe was removed as soon as it was made");
    }
    type.label += suffix;
  }
  if (types.empty()) {
    require_tracefs();
    throw bad_event("there is no such tracepoint",
                    "'phost list tracepoint' shows them; a function is probe_LIBRARY:FUNCTION");
  }
  for (const std::unique_ptr<EventType>& type : types) {
    apply_config_terms(event, *type);
  }
  return types;
}

EventTypes Resolver::select(EventText& event, const char* program) {
  // Only a probe's definition has a '=' outside its terms.
  if (!ProbeFinder::names_probe(event.name) && event.name.contains('=')) {
    event.name.insert(0, "probe:");
  }
  const size_t colon = event.name.find(':');
  const std::string head = event.name.substr(0, colon);
  const std::string tail = colon == std::string::npos ? "" : event.name.substr(colon + 1);
  EventTypes types;
  if (head == "mem" && !tail.empty()) {
    event.modifiers += select_breakpoint(tail, add(types, event.text).attributes);
    apply_config_terms(event, *types.back());
    return types;
  }
  // "node" is a cache and "branch" too, but either could come to name a system of tracepoints.
  if (perf_event_attr attr{};
      tail.empty() || are_modifiers(tail) ||
      (select_generic_event(head, attr) && attr.type <= PERF_TYPE_SOFTWARE)) {
    EventText counter = event;
    counter.modifiers += tail;
    if (types = select_counters(head, counter); !types.empty()) {
      event = std::move(counter);
      return types;
    }
  }
  if (tail.empty()) {
    throw bad_event(event.has_terms ? "there is no such event or PMU" : "there is no such event",
                    "name a counter such as task-clock, a tracepoint as SYSTEM:NAME, a function as "
                    "probe_LIBRARY:FUNCTION, or a PMU's event as PMU/TERMS/");
  }
  return select_traced(event, program);
}

EventTypes Resolver::resolve_members(const GroupText& group, const phost_event_spec& spec) {
  EventTypes members;
  for (EventText event : group.events) {
    try {
      for (auto& type : select(event, spec.target != nullptr ? spec.target->program : nullptr)) {
        configure_sampling(spec, event.terms, *type);
        std::string letters = event.modifiers + group.modifiers;
        // Tracepoints, and the waits that the host weighs, are in the kernel whoever has caused
        // them.
        if (type->kind == PHOST_TYPE_COUNTER && (spec.flags & PHOST_SPEC_PERIOD) == 0 &&
            letters.find_first_of("ukh") == std::string::npos) {
          letters += privilege_.substr(0, 1);
        }
        apply_modifiers(letters, members.empty() || !group.braced, *type);
        members.push_back(std::move(type));
      }
    } catch (const Error& error) {
      throw error.context(fmt::format("cannot use the event '{}'", event.text));
    }
  }
  return members;
}

std::vector<EventTypes> Resolver::resolve(const GroupText& group, const phost_event_spec& spec) {
  EventTypes members = resolve_members(group, spec);
  std::vector<Pmu> cores;
  if (std::ranges::any_of(members, needs_core)) {
    cores = Pmu::all(sysfs_);
    std::erase_if(cores, [](const Pmu& pmu) { return !pmu.is_core_kind(); });
  }
  std::vector<EventTypes> groups;
  if (cores.size() > 1) {
    for (const Pmu& core : cores) {
      bind_to_core(core, groups.emplace_back(resolve_members(group, spec)));
    }
  } else if (group.braced) {
    groups.push_back(std::move(members));
  } else {
    for (std::unique_ptr<EventType>& type : members) {
      groups.emplace_back().push_back(std::move(type));
    }
  }
  return groups;
}

}  // namespace phost::perf
