#include <fmt/core.h>

#include "actions/actions.hpp"
#include "language/names.hpp"
#include "subjects/running_kernel.hpp"
#include "subjects/source_text.hpp"

namespace phost::probe {
namespace {

// DWARF does not say where a function's text ends. Its brace is soon after its last statement.
uint32_t last_line(const SourceLines& found, const std::vector<std::string>& source) {
  const uint32_t last_statement = *found.lines.rbegin();
  uint32_t line = last_statement;
  while (line < source.size() && line < last_statement + 3 && line != found.first &&
         !source[line].starts_with('}')) {
    ++line;
  }
  return line;
}

void show_range(const Job& job, Subject& subject, const LineRange& range) {
  const SourceLines found = subject.lines(range.point);
  const std::vector<std::string> source = read_source(found.path, job.options.source_folder);
  const bool of_function = !range.point.function.empty();
  const uint64_t first = std::max<uint64_t>(uint64_t{found.first} + range.first, 1);
  const uint64_t last = range.last    ? uint64_t{found.first} + *range.last
                        : of_function ? last_line(found, source)
                                      : UINT64_MAX;
  if (first >= source.size()) {
    throw bad_probe(fmt::format("{} has only {} lines", found.path, source.size() - 1));
  }
  job.say(fmt::format("<{}{}:{}>", of_function ? range.point.function + "@" : "", found.path,
                      first - found.first));
  for (uint64_t line = first; line <= last && line < source.size(); ++line) {
    job.say(fmt::format("{:>7}  {}",
                        found.lines.contains(line) ? std::to_string(line - found.first) : "",
                        source[line]));
  }
}

void show_site(const Job& job, const Site& site) {
  std::set<std::string> lines;
  for (const Variable& variable : site.variables ? site.variables() : std::vector<Variable>()) {
    if ((variable.role != Variable::Role::global || job.has(PHOST_PROBE_EXTERNS)) &&
        variable.locate()) {
      lines.insert(variable.type_name() + "\t" + variable.name);
    }
  }
  job.say(fmt::format("\t@<{}>", site.label));
  for (const std::string& line :
       lines.empty() ? std::set<std::string>{"(No matched variables)"} : lines) {
    job.say("\t\t" + line);
  }
}

}  // namespace

void show_functions(const Job& job) {
  std::vector<std::string> names = open_subjects(job, false)[0]->functions();
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::none_of(job.words, [&](const std::string& filter) {
      return filter.empty() ? !name.starts_with('_') : passes(filter, name);
    });
  });
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  for (const std::string& name : names) {
    job.say(name);
  }
}

void show_lines(const Job& job) {
  for (const std::string& text : job.words) {
    const LineRange range = parse_line_range(text);
    show_range(job, *open_subjects(job, false)[0], range);
  }
}

void show_variables(const Job& job) {
  const Subjects subjects = open_subjects(job, false);
  for (const std::string& text : job.words) {
    const Point point = parse_definition(text).point;
    const std::vector<Site> sites = subjects[0]->sites(point, true);
    job.say("Available variables at " + point.text);
    for (const Site& site : sites) {
      show_site(job, site);
    }
  }
}

void show_kernel_symbols(const Job& job) {
  RunningKernel kernel(job);
  for (const std::string& name : job.words) {
    job.say(kernel.describe_symbol(name));
  }
}

}  // namespace phost::probe
