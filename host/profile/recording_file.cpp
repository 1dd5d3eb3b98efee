#include "profile/recording_file.hpp"

#include <sys/stat.h>

#include <filesystem>
#include <phost/cxx/plugin.hpp>

#include "text/escape.hpp"
#include "text/output.hpp"

namespace phost {

void RecordingFile::define(Options& options) {
  options.text({'i', "input"}, "FILE", "the recording; '-' is standard input (default perf.data)",
               path_);
  define_force(options);
}

void RecordingFile::define_force(Options& options) {
  options.implied({'f', "force"}, "a file's owner does not matter");
}

std::string RecordingFile::path() const {
  if (!path_.empty()) {
    return path_;
  }
  struct stat input{};
  return fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode) ? "-" : "perf.data";
}

void RecordingFile::describe(const phost_host& host, uint32_t topic) const {
  const auto& tools = require<phost_recording_tools>(host, PHOST_RECORDING_TOOLS_ID);
  print_lines([&](phost_lines* out) { check(tools.describe, &host, path().c_str(), topic, out); });
}

void refuse_to_overwrite(const std::string& recording, const std::string& output,
                         const std::string& option) {
  if (std::error_code absent; std::filesystem::equivalent(output, recording, absent)) {
    throw Error(PHOST_BAD_INPUT, output + " is the recording itself",
                "name another file with " + option);
  }
}

void print_lines(const std::function<void(phost_lines*)>& produce) {
  struct Collector : phost_lines {
    std::string text;
  } lines{};
  lines.put = [](phost_lines* self, const char* line) {
    std::string& text = static_cast<Collector*>(self)->text;
    std::string_view rest = line;
    for (size_t tab = 0; (tab = rest.find('\t')) != std::string_view::npos;
         rest.remove_prefix(tab + 1)) {
      text += printable(rest.substr(0, tab)) + "\t";
    }
    text += printable(rest) + "\n";
  };
  try {
    produce(&lines);
  } catch (const Error&) {
    print(lines.text);  // what came before the damage
    throw;
  }
  print(lines.text);
}

}  // namespace phost
