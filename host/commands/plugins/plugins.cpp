#include <fmt/core.h>

#include <algorithm>

#include "cli/command.hpp"
#include "pipeline/pipeline.hpp"
#include "plugins/registry.hpp"
#include "syscalls/catalog.hpp"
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

std::string condition_text(const Variant& variant) {
  std::string text;
  for (const phost_selector& selector : variant.selectors) {
    const auto named =
        std::ranges::find(variant.arguments, selector.argument, &Variant::Argument::index);
    text += fmt::format("{} {} & {:#x} == {:#x}", text.empty() ? "if" : " and",
                        named != variant.arguments.end() ? std::string(named->name)
                                                         : fmt::format("arg{}", selector.argument),
                        selector.mask, selector.value);
  }
  return text.empty() ? "by default" : text;
}

// Each argument, with the plugin that prints it.
std::string winners_text(const Catalog& catalog, const Variant& variant) {
  std::string text;
  const auto add = [&](std::string_view name, const phost_decoder& decoder) {
    text += fmt::format("{}{} ({})", text.empty() ? "" : ", ", name, catalog.provider_of(decoder));
  };
  for (const Variant::Argument& argument : variant.arguments) {
    add(argument.name, *argument.decoder);
  }
  if (variant.result != nullptr) {
    add("the result", *variant.result);
  }
  return text.empty() ? (variant.decoded ? "no arguments" : "no decoder") : text;
}

std::string describe_syscall(const Catalog& catalog, const std::string& name) {
  const std::optional<uint32_t> number = catalog.number_of(name);
  if (!number) {
    throw Error(PHOST_BAD_INPUT, fmt::format("{} has no syscall '{}'", catalog.abi().name, name),
                "give the kernel's name for it, such as openat");
  }
  std::string text =
      fmt::format("{} on {}; the first line that applies counts\n", name, catalog.abi().name);
  for (const Variant& variant : catalog.syscall(*number).variants) {
    text += fmt::format("    {}: {}\n", condition_text(variant),
                        printable(winners_text(catalog, variant)));
  }
  return text;
}

class Plugins : public Command {
 public:
  explicit Plugins(Registry& registry) : registry_(registry) {}

  void define(Options& options) override {
    options.list({0, "syscall"}, "NAMES", "show which plugin decodes each argument of these",
                 syscalls_);
  }

  int run(const Words& words) override {
    require_no_words(words);
    if (!syscalls_.empty()) {
      const Catalog catalog(registry_, native_abi(registry_), {});
      for (const std::string& name : syscalls_) {
        print(describe_syscall(catalog, name));
      }
      return 0;
    }
    for (const Registry::Entry& entry : registry_.load_all()) {
      print(describe(entry));
    }
    return 0;
  }

 private:
  Registry& registry_;
  Words syscalls_;
};

const bool registered =
    register_command<Plugins>("plugins", "[--syscall NAMES]",
                              "List the plugins, what they provide, and why one was not loaded");

}  // namespace
}  // namespace phost
