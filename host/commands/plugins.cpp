#include <fmt/core.h>

#include "cli/command.hpp"
#include "plugins/registry.hpp"
#include "text/escape.hpp"
#include "text/output.hpp"

namespace phost {
namespace {

std::string describe(const Registry::Entry& entry) {
  std::string text;
  const auto row = [&](const char* label, const std::string& value) {
    text += fmt::format("    {:<10}{}\n", label, printable(value));
  };
  if (entry.failure) {
    text = fmt::format("{}: not loaded\n", printable(entry.name));
    row("cause", entry.failure->what());
    row("remedy", entry.failure->remedy());
    return text;
  }
  const phost_plugin& plugin = *entry.plugin;
  text = printable(fmt::format("{} {}: {}", plugin.name, plugin.version,
                               plugin.summary != nullptr ? plugin.summary : "")) +
         "\n";
  row("file", entry.path);
  for (const phost_interface* offered = plugin.provides; offered->id != nullptr; ++offered) {
    row("provides", fmt::format("{} ({})", offered->id, offered->name));
  }
  for (const char* const* id = plugin.needs; id != nullptr && *id != nullptr; ++id) {
    row("needs", *id);
  }
  return text;
}

class Plugins : public Command {
 public:
  explicit Plugins(Registry& registry) : registry_(registry) {}

  void define(Options& /*options*/) override {}

  int run(const Words& words) override {
    require_no_words(words);
    for (const Registry::Entry& entry : registry_.load_all()) {
      print(describe(entry));
    }
    return 0;
  }

 private:
  Registry& registry_;
};

const bool registered = register_command<Plugins>(
    "plugins", "", "List the plugins, what they provide, and why one was not loaded");

}  // namespace
}  // namespace phost
