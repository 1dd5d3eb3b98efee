#include "support/shell.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <phost/cxx/error.hpp>
#include <sstream>

#include "support/paths.hpp"

namespace phost::test {
namespace {

// ctest leaves its log open, which would shift the descriptors of every program that a test runs.
const int inherited_are_closed_on_exec = close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);

}  // namespace

Scratch::Scratch() : folder_(std::filesystem::temp_directory_path() / "phost-test-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) {
    throw os_error("cannot create " + folder_);
  }
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::path(const std::string& name) const {
  return name == "." ? folder_ : folder_ + "/" + name;
}

void Scratch::write(const std::string& name, const std::string& content) const {
  std::ofstream(path(name), std::ios::binary) << content;
}

std::string Scratch::read(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(path(name), std::ios::binary).rdbuf();
  return content.str();
}

Outcome Scratch::run(const std::string& script) const {
  write(".script", script);
  const std::string command = "cd '" + folder_ + "' && HOME=$PWD SOURCE='" + source_path("") +
                              "' GCC32='x86_64-linux-gnu-gcc -m32' PATH='" + build_path("bin") +
                              "':$PATH timeout -k 5 120 bash -o pipefail .script"
                              " </dev/null >.out 2>.err";
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read(".out"),
          read(".err")};
}

std::string Scratch::output(const std::string& script) const {
  const Outcome outcome = run(script);
  if (outcome.status != 0) {
    throw Error(PHOST_FAILED,
                script + "\nended with " + std::to_string(outcome.status) + ":\n" + outcome.err);
  }
  return outcome.out;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

bool have_program(const std::string& name) {
  return Scratch().run("command -v " + name).status == 0;
}

}  // namespace phost::test
