// Running real programs from a test.
#pragma once

#include <string>
#include <vector>

namespace phost::test {

struct Outcome {
  int status;  // as a shell gives it
  std::string out;
  std::string err;
};

// A temporary folder, removed at the end, in which commands run.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(const std::string& name = ".") const;
  void write(const std::string& name, const std::string& content) const;
  [[nodiscard]] std::string read(const std::string& name) const;

  // Runs a bash script with pipefail, for two minutes at most. The built phost is first on PATH,
  // $SOURCE is the project's root, and $HOME is the folder. $GCC32 compiles for i386 with Debian's
  // own gcc, as the default one may have no 32-bit libraries.
  Outcome run(const std::string& script) const;
  // Its standard output. Throws unless it succeeds.
  std::string output(const std::string& script) const;

 private:
  std::string folder_;
};

std::vector<std::string> lines_of(const std::string& text);
bool have_program(const std::string& name);

}  // namespace phost::test
