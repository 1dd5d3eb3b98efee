// Commands, which register themselves from their own files.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cli/options.hpp"

namespace phost {

class Registry;
using Words = std::vector<std::string>;

// Is constructed from the Registry, cheaply and without side effects, since `help` does so too.
class Command {
 public:
  virtual ~Command() = default;
  virtual void define(Options& options) = 0;
  // Gets the words after the options, and returns phost's exit status.
  virtual int run(const Words& words) = 0;
};

struct CommandInfo {
  std::string usage;
  std::string summary;
  std::unique_ptr<Command> (*create)(Registry&);
};

// By name. A subcommand's name has a space, as in "data convert".
std::map<std::string, CommandInfo>& commands();

// Usage: const bool registered = register_command<Trace>("trace", "[OPTIONS]", "Shows ...");
template <class Class>
bool register_command(const char* name, const char* usage, const char* summary) {
  commands()[name] = {usage, summary, [](Registry& registry) -> std::unique_ptr<Command> {
                        return std::make_unique<Class>(registry);
                      }};
  return true;
}

// phost's own arguments as main got them, ending with null.
inline const char* const* command_line = nullptr;

// Removes the name of a command from the front of the words and returns it, or throws.
std::string take_command(Words& words);
std::string command_help(const std::string& name, Registry& registry);
std::string general_help();
// Throws if a command that takes no further words was given some.
void require_no_words(const Words& words);

}  // namespace phost
