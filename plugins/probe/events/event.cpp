#include "events/event.hpp"

#include <fmt/core.h>

#include "events/fetch.hpp"
#include "language/names.hpp"

namespace phost::probe {
namespace {

using Role = Variable::Role;

constexpr uint32_t default_most_sites = 1024;
constexpr size_t longest_stem = 48;  // leaves room for a line or "__return", and a number
constexpr size_t longest_field_stem = 28;

// One event in the making.
class Builder {
 public:
  Builder(const Context& context, const Definition& definition, Encoding encoding,
          std::vector<Site> sites)
      : context_(context), point_(definition.point), encoding_(encoding), sites_(std::move(sites)) {
    for (const Site& site : sites_) {
      probes_.push_back({site.anchor, site.offset, site.semaphore});
    }
    for (const Argument& argument : definition.arguments) {
      if (argument.variable.empty()) {
        add_raw(argument);
      } else if (argument.variable == "$vars" || argument.variable == "$params") {
        add_all(argument.variable == "$vars");
      } else {
        add_named(argument);
      }
    }
    if (definition.arguments.empty() && !point_.marker.empty()) {
      add_all(false);
    }
  }

  std::vector<Event::Probe> take() { return std::move(probes_); }

 private:
  const std::vector<std::vector<Variable>>& variables() {
    for (size_t i = variables_.size(); i < sites_.size(); ++i) {
      variables_.push_back(sites_[i].variables ? sites_[i].variables() : std::vector<Variable>());
    }
    return variables_;
  }

  std::string field_name(const Argument& argument) {
    // As in perf, "path:string" is called path_string, and "file->path:string" is called path.
    std::string stem = argument.variable + (argument.type.empty() ? "" : "_" + argument.type);
    for (const Step& step : argument.steps) {
      stem = step.member.empty() ? stem : step.member;
    }
    stem = as_identifier(stem.starts_with('$') ? stem.substr(1) : stem, longest_field_stem);
    std::string name = argument.name.empty() ? stem : argument.name;
    for (int number = 1; !fields_.insert(name).second; ++number) {
      if (!argument.name.empty()) {
        throw bad_probe(fmt::format("two arguments are called '{}'", name));
      }
      name = fmt::format("{}_{}", stem, number);
    }
    return name;
  }

  void add_raw(const Argument& argument) {
    const std::string name = argument.name.empty() ? "" : field_name(argument) + "=";
    for (Event::Probe& probe : probes_) {
      probe.fetches += " " + name + argument.text;
    }
  }

  // False if it can be fetched nowhere.
  bool add(const Argument& argument) {
    std::vector<std::optional<Fetch>> fetches;
    std::string type;
    for (const std::vector<Variable>& visible : variables()) {
      const auto variable = std::ranges::find(visible, argument.variable, &Variable::name);
      const auto& fetch = fetches.emplace_back(
          variable != visible.end() ? compile_fetch(*variable, argument, encoding_) : std::nullopt);
      if (fetch && !type.empty() && type != fetch->type) {
        throw bad_probe(fmt::format("it is {} at one site and {} at another", type, fetch->type),
                        "give it a type, or pick one function with FUNCTION@FILE");
      }
      type = fetch ? fetch->type : type;
    }
    if (type.empty()) {
      return false;
    }
    // The kernel wants the same fields at every site. The number is the one that perf shows.
    const bool from_memory = type.ends_with("string") || type.ends_with(']');
    if (const size_t missing =
            std::ranges::count(fetches, false, &std::optional<Fetch>::has_value)) {
      context_.note(fmt::format("'{}' is out of reach at {} of the {} sites of {}, and is {} there",
                                argument.text, missing, sites_.size(), point_.text,
                                from_memory ? "unreadable" : "0xdeade12d"));
    }
    const std::string name = field_name(argument);
    for (size_t i = 0; i < probes_.size(); ++i) {
      probes_[i].fetches += fmt::format(" {}={}:{}", name,
                                        fetches[i]    ? fetches[i]->source
                                        : from_memory ? "+0(\\0)"
                                                      : "\\0xdeade12d",
                                        type);
    }
    return true;
  }

  void add_named(const Argument& argument) try {
    if (add(argument)) {
      return;
    }
    std::string others;
    bool known = false;
    for (const Variable& variable : variables().front()) {
      known |= variable.name == argument.variable;
      others += variable.role != Role::global && variable.locate() ? " " + variable.name : "";
    }
    throw bad_probe(known ? "the compiler has left it nowhere that a probe can read here"
                          : "no such variable is known here",
                    others.empty() ? "try another line, or a register such as %sp"
                                   : "these can be read:" + others);
  } catch (const Error& error) {
    throw error.context(fmt::format("cannot fetch '{}' at {}", argument.text, point_.text));
  }

  void add_all(bool with_locals) {
    std::set<std::string> seen = fields_;
    for (const std::vector<Variable>& visible : variables()) {
      for (const Variable& variable : visible) {
        if ((variable.role != Role::parameter && !(with_locals && variable.role == Role::local)) ||
            !seen.insert(variable.name).second) {
          continue;
        }
        // A marker's unsigned operands are counts more often than they are addresses.
        const char* type = point_.marker.empty() || variable.type().is_signed ? "" : "u";
        try {
          if (!add({.text = variable.name,
                    .name = as_identifier(variable.name, longest_field_stem),
                    .variable = variable.name,
                    .type = type})) {
            throw bad_probe("a probe cannot read it here");
          }
        } catch (const Error& error) {
          context_.note(
              fmt::format("'{}' is left out of {}: {}", variable.name, point_.text, error.what()));
        }
      }
    }
  }

  const Context& context_;
  const Point& point_;
  Encoding encoding_;
  std::vector<Site> sites_;
  std::vector<std::vector<Variable>> variables_;  // by site
  std::vector<Event::Probe> probes_;              // likewise
  std::set<std::string> fields_;
};

std::string default_name(const Point& point, const Site& site) {
  const bool counts_lines = point.line && !point.function.empty() && *point.line != 0;
  return as_identifier(site.function, longest_stem) + (point.at_return ? "__return"
                                                       : counts_lines
                                                           ? fmt::format("_L{}", *point.line)
                                                           : "");
}

}  // namespace

std::string Event::command(const Probe& probe) const {
  const std::string place = in_kernel ? fmt::format("{}+{}", probe.anchor, probe.offset)
                                      : fmt::format("{}:{:#x}", probe.anchor, probe.offset);
  return fmt::format("{}:{}/{} {}{}{}", at_return ? 'r' : 'p', group, name, place,
                     probe.semaphore != 0 ? fmt::format("({:#x})", probe.semaphore) : "",
                     probe.fetches);
}

std::vector<Event> resolve(const Context& context, const Definition& definition, Use use) {
  const Subjects subjects = open_subjects(context, use != Use::shown);
  const Point& point = definition.point;
  const uint32_t most =
      context.options.most_sites != 0 ? context.options.most_sites : default_most_sites;
  std::map<std::pair<std::string, std::string>, std::vector<Site>> by_name;
  std::set<std::tuple<std::string, std::string, uint64_t>> places;
  for (const std::unique_ptr<Subject>& subject : subjects) {
    for (Site& site : subject->sites(point, definition.names_variables())) {
      std::pair name(definition.group.empty() ? site.group : definition.group,
                     definition.event.empty() ? default_name(point, site) : definition.event);
      if (use == Use::one_run && !by_name.empty()) {
        name = by_name.begin()->first;
      }
      if (places.emplace(name.second, site.anchor, site.offset).second) {
        by_name[name].push_back(std::move(site));
      }
    }
  }
  if (places.size() > most) {
    throw bad_probe(
        fmt::format("{} has {} sites, and the limit is {}", point.text, places.size(), most),
        "narrow it, or add it with `phost probe` and --max-probes or --no-inlines");
  }
  std::vector<Event> events;
  events.reserve(by_name.size());
  for (auto& [name, sites] : by_name) {
    events.push_back(
        {name.first, name.second, context.options.object == nullptr, point.at_return,
         Builder(context, definition, subjects[0]->encoding(), std::move(sites)).take()});
  }
  return events;
}

}  // namespace phost::probe
