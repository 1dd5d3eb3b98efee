// The symbols plugin, over files in a scratch folder.
#pragma once

#include <phost/draft/symbols.h>

#include <deque>
#include <optional>
#include <phost/cxx/plugin.hpp>

#include "support/paths.hpp"
#include "support/shell.hpp"

namespace phost::test {

class Namer : public Scratch {
 public:
  Namer();

  // Settings and the environment are read at the first look-up after this.
  void restart() { symbols_.reset(); }

  // A file in the folder, or elsewhere by an absolute path, that a recording names.
  phost_object& object(const std::string& name, uint32_t kind = PHOST_OBJECT_FILE);

  // A symbol's link address in a file, according to nm.
  [[nodiscard]] uint64_t address_of(const std::string& file, const std::string& symbol) const;
  // The offset in a file of a link address.
  [[nodiscard]] uint64_t offset_of(const std::string& file, uint64_t address) const;

  std::vector<phost_location> locations(const phost_frame& frame, uint32_t detail = 0,
                                        uint64_t time_ns = 0, uint32_t capacity = 64);
  // The function at an offset, or "?".
  std::string name(const phost_object& object, uint64_t offset, uint64_t time_ns = 0);
  // As in "inner a.c:1, outer a.c:5", for the code that a symbol marks in `reference`.
  std::string chain(const phost_object& object, const std::string& reference,
                    const std::string& mark);

  // Throws as the probe plugin does. Each site reads "PATH+OFFSET".
  std::vector<std::string> sites(const std::string& object, const std::string& program,
                                 const std::string& function);

 private:
  [[nodiscard]] std::string absolute(const std::string& name) const;
  const Instance<phost_symbols>& symbols();

  std::deque<std::string> paths_;
  std::deque<phost_object> objects_;
  std::optional<Instance<phost_symbols>> symbols_;
};

// Shell functions: `nested COMPILER FLAGS...` builds programs/nested.cpp as ./a, and
// `kinds OUTPUT FLAGS...` builds programs/kinds.c, with $COMPILER if that is set.
inline const std::string builders = R"sh(set -e
programs=$SOURCE/tests/plugins/symbols/programs
nested() {
  "$@" -O2 -fno-exceptions -c "$programs/nested.cpp" -o first.o
  "$@" -O2 -fno-exceptions -c "$programs/nested.cpp" -o second.o -DSECOND
  "$1" -Wl,--build-id "${@:2}" -O2 -Wno-unused-command-line-argument first.o second.o -o a
}
kinds() { ${COMPILER:-gcc} -O1 "$programs/kinds.c" -o "$@"; }
)sh";

// What chain() gives for "second_mark" in that ./a.
inline const std::string whole_chain =
    "second::inner<int> nested.cpp:101, second::middle nested.cpp:202, "
    "second::outer nested.cpp:303";

}  // namespace phost::test
