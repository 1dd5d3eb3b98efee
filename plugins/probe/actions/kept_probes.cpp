#include <fcntl.h>
#include <fmt/core.h>

#include <procfs/tracefs.hpp>

#include "actions/actions.hpp"
#include "events/private_event.hpp"
#include "language/names.hpp"

namespace phost::probe {
namespace {

std::string event_line(const std::string& name, const std::string& point, const std::string& file,
                       const std::string& fields) {
  return fmt::format("  {:<20} (on {}{}{})", name, point, file.empty() ? "" : " in " + file,
                     fields.empty() ? "" : " with" + fields);
}

// Writing under a name that exists would add the sites to someone else's event.
void choose_free_name(const Job& job, std::set<std::string>& taken, Event& event) {
  const auto is_taken = [&] {
    const std::string path = fmt::format("events/{}/{}", event.group, event.name);
    return ::faccessat(procfs::find_tracefs(), path.c_str(), F_OK, AT_EACCESS) == 0 ||
           !taken.insert(path).second;
  };
  const std::string stem = event.name;
  for (int number = 1; is_taken(); ++number) {
    if (!job.has(PHOST_PROBE_FORCE)) {
      throw bad_probe(fmt::format("the event {}:{} exists already", event.group, event.name),
                      "delete it with -d, name this one with EVENT=, or have it numbered with -f");
    }
    event.name = fmt::format("{}_{}", stem, number);
  }
}

std::vector<std::string> describe(const Definition& definition, const Event& event) {
  std::string fields;
  for (const Argument& argument : definition.arguments) {
    fields += " " + (argument.name.empty() ? "" : argument.name + "=") + argument.text;
  }
  std::vector<std::string> lines;
  lines.reserve(event.probes.size());
  for (const Event::Probe& probe : event.probes) {
    lines.push_back(event_line(event.group + ":" + event.name, definition.point.text,
                               event.in_kernel ? "" : probe.anchor, fields));
  }
  return lines;
}

// Other runs' private events are no one's to list or delete.
std::vector<KeptProbe> select(std::string_view filter, bool of_kernel) {
  procfs::tracefs();
  std::vector<KeptProbe> probes = EventFile::list(of_kernel);
  const bool has_group = filter.contains(':');
  std::erase_if(probes, [&](const KeptProbe& probe) {
    return PrivateEvent::is_private(probe.group) ||
           !passes(filter, has_group ? probe.group + ":" + probe.name : probe.name);
  });
  return probes;
}

// By file, and by "" for the kernel. A probe outlasts its file, so there may be no subject.
class Describer {
 public:
  explicit Describer(const Job& job) : job_(job) {}

  std::string point_of(const KeptProbe& probe, bool of_kernel) {
    std::string point;
    try {
      if (!of_kernel || probe.anchor == "_text") {
        point = subject_of(of_kernel ? "" : probe.anchor)
                    .describe(probe.anchor, probe.offset, probe.at_return);
      }
    } catch (const Error&) {
      point.clear();
    }
    if (!point.empty()) {
      return point;
    }
    point = !of_kernel          ? fmt::format("{:#x}", probe.offset)
            : probe.offset != 0 ? fmt::format("{}+{}", probe.anchor, probe.offset)
                                : probe.anchor;
    return point + (probe.at_return ? "%return" : "");
  }

 private:
  struct Opened {
    Opened(const Job& job, const std::string& path)
        : options{.object = path.empty() ? nullptr : path.c_str(), .vmlinux = job.options.vmlinux},
          context{job.host, options, job.files},
          subjects(open_subjects(context, true)) {}
    phost_probe_options options;
    Context context;
    Subjects subjects;
  };

  Subject& subject_of(const std::string& path) {
    const auto place = opened_.try_emplace(path).first;
    if (!place->second) {
      place->second = std::make_unique<Opened>(job_, place->first);
    }
    return *place->second->subjects[0];
  }

  const Job& job_;
  std::map<std::string, std::unique_ptr<Opened>> opened_;
};

}  // namespace

void translate_probes(const Job& job) {
  for (const std::string& text : job.words) {
    for (const Event& event : resolve(job, parse_definition(text), Use::shown)) {
      for (const Event::Probe& probe : event.probes) {
        job.say(event.command(probe));
      }
    }
  }
}

void add_probes(const Job& job) {
  const bool dry = job.has(PHOST_PROBE_DRY_RUN);
  std::vector<Event> events;
  std::vector<std::string> lines;
  std::set<std::string> taken;
  for (const std::string& text : job.words) {
    const Definition definition = parse_definition(text);
    for (Event& event : resolve(job, definition, Use::kept)) {
      choose_free_name(job, taken, event);
      std::ranges::copy(describe(definition, event), std::back_inserter(lines));
      events.push_back(std::move(event));
    }
  }
  if (!dry) {
    const EventFile file(job.options.object == nullptr);
    size_t added = 0;
    try {
      for (; added < events.size(); ++added) {
        for (const std::string& refusal : file.add(events[added])) {
          job.note(refusal);
        }
      }
    } catch (const Error&) {
      for (const Event& event : std::span(events).first(added)) {
        static_cast<void>(file.remove(event.group, event.name));
      }
      throw;
    }
  }
  job.say(fmt::format("{} new event{}:", dry ? "Would add" : "Added", lines.size() > 1 ? "s" : ""));
  for (const std::string& line : lines) {
    job.say(line);
  }
  if (!dry && !events.empty()) {
    job.say("");
    job.say(fmt::format("Use it in phost or perf, as in: phost trace -e {}:{} COMMAND",
                        events.back().group, events.back().name));
  }
}

void delete_probes(const Job& job) {
  const bool dry = job.has(PHOST_PROBE_DRY_RUN);
  std::set<std::tuple<bool, std::string, std::string>> events;
  for (const std::string& filter : job.words) {
    bool found = false;
    for (const bool of_kernel : {true, false}) {
      for (const KeptProbe& probe : select(filter, of_kernel)) {
        events.emplace(of_kernel, probe.group, probe.name);
        found = true;
      }
    }
    if (!found) {
      throw bad_probe(fmt::format("no probe matches '{}'", filter), "`phost probe -l` lists them");
    }
  }
  constexpr int patience_ms = 2000;
  std::optional<Error> failure;
  for (const auto& [of_kernel, group, name] : events) {
    if (const int number = dry ? 0 : EventFile(of_kernel).remove(group, name, patience_ms)) {
      failure = os_error(fmt::format("cannot delete {}:{}", group, name), number,
                         "end the tools that use it");
    } else {
      job.say(fmt::format("{} event: {}:{}", dry ? "Would remove" : "Removed", group, name));
    }
  }
  if (failure) {
    throw Error(*failure);
  }
}

void list_probes(const Job& job) {
  Describer describer(job);
  for (const std::string& filter : job.words) {
    for (const bool of_kernel : {true, false}) {
      std::vector<KeptProbe> probes = select(filter.empty() ? "*" : filter, of_kernel);
      std::ranges::stable_sort(
          probes, {}, [](const KeptProbe& probe) { return std::tie(probe.group, probe.name); });
      for (const KeptProbe& probe : probes) {
        std::string fields;
        for (const std::string& field : probe.fields) {
          fields += " " + field;
        }
        job.say(event_line(probe.group + ":" + probe.name, describer.point_of(probe, of_kernel),
                           of_kernel ? "" : probe.anchor, fields));
      }
    }
  }
}

}  // namespace phost::probe
