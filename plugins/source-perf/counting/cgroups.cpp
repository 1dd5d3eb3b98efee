#include "cgroups.hpp"

#include <fmt/core.h>
#include <regex.h>
#include <unistd.h>

#include <memory>
#include <phost/cxx/error.hpp>

#include "procfs/kernel_file.hpp"

namespace phost::perf {
namespace {

bool is_cgroup(const std::string& folder) {
  return ::access((folder + "/cgroup.procs").c_str(), F_OK) == 0;
}

void add_matches(const regex_t& pattern, const Cgroup& parent, std::vector<Cgroup>& found) {
  for (const std::string& entry : procfs::list_directory(parent.folder)) {
    const Cgroup child{parent.name.empty() ? entry : parent.name + "/" + entry,
                       parent.folder + "/" + entry};
    if (is_cgroup(child.folder)) {
      if (::regexec(&pattern, child.name.c_str(), 0, nullptr, 0) == 0) {
        found.push_back(child);
      }
      add_matches(pattern, child, found);
    }
  }
}

// As in perf, a pattern is a basic regular expression, found anywhere in the path below the root.
bool add_pattern(const std::string& text, const std::string& root, std::vector<Cgroup>& found) {
  regex_t pattern;
  if (text.find_first_of("[*^$") == std::string::npos ||
      ::regcomp(&pattern, text.c_str(), REG_NOSUB) != 0) {
    return false;
  }
  const std::unique_ptr<regex_t, void (*)(regex_t*)> owner(&pattern, ::regfree);
  const size_t before = found.size();
  add_matches(pattern, {"", root}, found);
  return found.size() > before;
}

}  // namespace

std::vector<Cgroup> find_cgroups(const phost_counting& counting) {
  const bool each = (counting.flags & PHOST_COUNTING_EACH_CGROUP) != 0;
  const std::string root = counting.cgroup_root;
  const std::string list = std::string(counting.cgroups) + ",";
  std::vector<Cgroup> found;
  for (std::string_view rest = list; !rest.empty();) {
    const std::string name(procfs::take_until(rest, ','));
    const std::string folder = name.starts_with(root) ? name : fmt::format("{}/{}", root, name);
    if (name.empty()) {
      found.emplace_back();
    } else if (is_cgroup(folder)) {
      found.push_back({name, folder});
    } else if (!each || !add_pattern(name, root, found)) {
      throw Error(PHOST_BAD_INPUT, fmt::format("there is no cgroup '{}'", name),
                  "name a cgroup by its path below " + root);
    }
  }
  return found;
}

}  // namespace phost::perf
