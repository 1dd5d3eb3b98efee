// The recording that a command reads.
#pragma once

#include <phost/draft/recording_tools.h>

#include <string>

#include "cli/options.hpp"

namespace phost {

class RecordingFile {
 public:
  // -i and -f.
  void define(Options& options);
  static void define_force(Options& options);

  // As in perf, the default is standard input ("-") if that is a pipe, and otherwise perf.data.
  [[nodiscard]] std::string path() const;
  // Prints one PHOST_DESCRIBE_* topic.
  void describe(const phost_host& host, uint32_t topic) const;

 private:
  std::string path_;
};

// Throws if the output that an option names is the recording.
void refuse_to_overwrite(const std::string& recording, const std::string& output,
                         const std::string& option);

// Prints the lines that a plugin puts, escaped but for tabs, also if it then throws.
void print_lines(const std::function<void(phost_lines*)>& produce);

}  // namespace phost
