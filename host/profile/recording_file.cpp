#include "profile/recording_file.hpp"

#include <sys/stat.h>

#include <phost/cxx/plugin.hpp>

#include "text/escape.hpp"
#include "text/output.hpp"

namespace phost {

void RecordingFile::define(Options& options) {
  options.text({'i', "input"}, "FILE", "the recording; '-' is standard input (default perf.data)",
               path_);
  options.action({'f', "force"}, "accepted as in perf; a file's owner does not matter",
                 [](bool) {});
}

std::string RecordingFile::path() const {
  if (!path_.empty()) {
    return path_;
  }
  struct stat input {};
  return fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode) ? "-" : "perf.data";
}

void RecordingFile::describe(const phost_host& host, uint32_t topic) const {
  struct Collector : phost_lines {
    std::string text;
  } lines{};
  lines.put = [](phost_lines* self, const char* line) {
    static_cast<Collector*>(self)->text += printable(line) + "\n";
  };
  const auto& tools = require<phost_recording_tools>(host, PHOST_RECORDING_TOOLS_ID);
  try {
    check(tools.describe, &host, path().c_str(), topic, &lines);
  } catch (const Error&) {
    print(lines.text);  // what came before the damage
    throw;
  }
  print(lines.text);
}

}  // namespace phost
