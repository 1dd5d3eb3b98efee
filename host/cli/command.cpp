#include "cli/command.hpp"

#include <fmt/core.h>

#include <phost/cxx/error.hpp>

namespace phost {

std::map<std::string, CommandInfo>& commands() {
  static std::map<std::string, CommandInfo> all;
  return all;
}

std::string take_command(Words& words) {
  const bool is_subcommand = words.size() > 1 && commands().contains(words[0] + " " + words[1]);
  std::string name = is_subcommand ? words[0] + " " + words[1] : words[0];
  if (!commands().contains(name)) {
    const auto next = commands().lower_bound(name);
    throw Error(PHOST_BAD_INPUT, fmt::format("'{}' is not a command", name),
                next != commands().end() && next->first.starts_with(name)
                    ? fmt::format("try 'phost {}'", next->first)
                    : "'phost help' lists the commands");
  }
  words.erase(words.begin(), words.begin() + (is_subcommand ? 2 : 1));
  return name;
}

std::string command_help(const std::string& name, Registry& registry) {
  const CommandInfo& info = commands().at(name);
  const auto command = info.create(registry);
  Options options;
  command->define(options);
  return options.help("phost " + name, info.usage, info.summary);
}

std::string general_help() {
  std::string text =
      "usage: phost [--plugin NAME|PATH]... COMMAND [OPTIONS] [--] [WORKLOAD ARGS...]\n\n";
  for (const auto& [name, info] : commands()) {
    text += fmt::format("  {:<16}{}\n", name, info.summary);
  }
  return text +
         "\nNaming an unwinder with --plugin turns on stacks, and naming a source selects it.\n"
         "'phost help COMMAND' lists a command's options.\n";
}

void require_no_words(const Words& words) {
  if (!words.empty()) {
    throw Error(PHOST_BAD_INPUT, fmt::format("unexpected argument '{}'", words.front()));
  }
}

}  // namespace phost
