#include "support/perfetto.hpp"

#include <unistd.h>

#include "support/paths.hpp"

namespace phost::test {

bool have_perfetto() {
  return have_program("node") && access(source_path("build/perfetto/ui").c_str(), R_OK) == 0;
}

std::string ask_perfetto(const Scratch& scratch, const std::string& trace, const std::string& sql) {
  scratch.write("query.sql", sql);
  return scratch.output(
      R"(node "$SOURCE/tests/support/perfetto-query.js" "$SOURCE/build/perfetto/ui" )" + trace +
      R"sh( "$(<query.sql)")sh");
}

}  // namespace phost::test
