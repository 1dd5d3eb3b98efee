// What `phost probe` and `phost kallsyms` do, in perf's formats.
#pragma once

#include "subjects/subject.hpp"

namespace phost::probe {

struct Job : Context {
  std::vector<std::string> words;
  phost_lines& out;

  void say(const std::string& line) const { out.put(&out, line.c_str()); }
};

// Probes that the kernel keeps.
void add_probes(const Job& job);
void translate_probes(const Job& job);
void delete_probes(const Job& job);
void list_probes(const Job& job);

// What there is to probe.
void show_functions(const Job& job);
void show_lines(const Job& job);
void show_variables(const Job& job);
void show_kernel_symbols(const Job& job);

}  // namespace phost::probe
