// A probe's definition, a range of lines or a filter, looked up in a small library. Nothing is
// added to the kernel.
#include <phost/draft/probes.h>

#include <phost/cxx/plugin.hpp>

#include "target.hpp"

void phost::test::fuzz(Bytes input) {
  static const std::string library = folder().output(
      R"(gcc -g -O2 -shared -fPIC "$SOURCE/tests/fuzz/programs/inlined.c" -o a.so && printf %s "$PWD/a.so")");
  const std::string text(as_text(input));
  const char* const word = text.c_str();
  const phost_probe_options options{.size = sizeof options, .object = library.c_str()};
  phost_lines lines{};
  lines.put = [](phost_lines* /*self*/, const char* line) { std::puts(line); };
  const Instance<phost_probes> probes(host(), PHOST_PROBES_ID);
  for (const uint32_t action :
       {PHOST_PROBE_TRANSLATE, PHOST_PROBE_LINES, PHOST_PROBE_VARIABLES, PHOST_PROBE_FUNCTIONS}) {
    try {
      check(probes->run, probes.get(), action, &options, &word, 1, &lines);
    } catch (const Error&) {
      // Each action has its own syntax.
    }
  }
}
