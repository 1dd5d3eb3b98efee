// Man pages and shell completion, from the commands' own definitions.
#pragma once

#include <string>
#include <vector>

namespace phost {

struct ManualOption {
  char letter;  // or 0
  std::string word;
  std::string argument;  // empty for a flag
  std::string help;
  bool optional = false;  // its value is
};

struct ManualEntry {
  std::string name;  // such as "trace record"
  std::string usage;
  std::string summary;
  std::vector<ManualOption> options;
};

using Manual = std::vector<ManualEntry>;

// The options that may come before any command, and after one too.
inline const std::vector<ManualOption> common_options = {
    {'h', "help", "", "list the commands, or the command's options"},
    {0, "plugin", "NAME|PATH",
     "load this plugin, which then wins over the others. Naming an unwinder turns on stacks, and "
     "naming a source selects it"},
};

// Such as "phost-trace-record".
std::string page_name(const ManualEntry& entry);
std::string general_man_page(const Manual& manual);
std::string man_page(const Manual& manual, const ManualEntry& entry);

std::string bash_completion(const Manual& manual);
std::string zsh_completion(const Manual& manual);

}  // namespace phost
