// What probes go into: a program, a library or the kernel.
#pragma once

#include <phost/draft/probes.h>

#include <algorithm>
#include <debug-info/debug_files.hpp>
#include <map>
#include <phost/cxx/reader.hpp>
#include <set>

#include "language/definition.hpp"
#include "subjects/variable.hpp"

namespace phost::probe {

struct Site {
  std::string function;  // or marker, after which the event is named
  std::string group;     // that the event has unless the user names one
  std::string label;     // for people, such as "main+12"
  std::string anchor;    // a file, or a kernel symbol
  uint64_t offset = 0;
  uint64_t semaphore = 0;  // its offset in the file, or 0
  // The innermost come first. Valid while the subject lives; null if nothing tells of any.
  std::function<std::vector<Variable>()> variables;
};

// The lines of a function or a file at which a probe can go.
struct SourceLines {
  std::string path;
  uint32_t first = 0;  // the function's first line, or 0 for a file
  std::set<uint32_t> lines;
};

class Subject {
 public:
  virtual ~Subject() = default;

  // Never empty. With `for_variables`, an entry moves to where its arguments can be read.
  virtual std::vector<Site> sites(const Point& point, bool for_variables) = 0;
  virtual SourceLines lines(const Point& point) = 0;
  virtual std::vector<std::string> functions() = 0;
  // A site in the syntax of a point, or "" if nothing is known of it.
  virtual std::string describe(const std::string& anchor, uint64_t offset, bool at_return) = 0;
  [[nodiscard]] virtual Encoding encoding() const = 0;
};

// What all the subjects of one request share. It outlives them.
struct Context {
  const phost_host& host;
  const phost_probe_options& options;
  symbols::DebugFiles& files;

  [[nodiscard]] bool has(uint32_t flag) const { return (options.flags & flag) != 0; }
  void note(const std::string& text) const { host.note(&host, text.c_str()); }
};

using Subjects = std::vector<std::unique_ptr<Subject>>;

// Those that the options name: several if the loader chooses among builds of a library. With
// `must_be_running`, a vmlinux of another build is refused.
Subjects open_subjects(const Context& context, bool must_be_running);

}  // namespace phost::probe
