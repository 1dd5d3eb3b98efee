#include <Poco/StringTokenizer.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>

#include "cli/command.hpp"
#include "config/configuration.hpp"
#include "plugins/registry.hpp"
#include "plugins/trust.hpp"
#include "target/workload.hpp"
#include "text/escape.hpp"
#include "text/output.hpp"

namespace phost {
namespace {

std::vector<std::string> plugin_folders() {
  std::vector<std::string> folders;
  if (const char* path = std::getenv("PHOST_PLUGIN_PATH"); path != nullptr && !privileged()) {
    const Poco::StringTokenizer items(path, ":", Poco::StringTokenizer::TOK_IGNORE_EMPTY);
    folders.assign(items.begin(), items.end());
  }
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  folders.push_back(prefix / PHOST_PLUGIN_DIR);
  return folders;
}

// Sets `help` to the command line that explains what is being run, for an error without a remedy.
int dispatch(Words words, std::string& help) {
  Registry registry(plugin_folders());
  bool wants_help = false;
  bool wants_version = false;
  const auto options_for = [&] {
    Options options;
    options.value({0, "plugin"}, "NAME|PATH", "", [&](const auto& name) { registry.add(name); });
    options.flag({'h', "help"}, "", wants_help);
    return options;
  };

  Options general = options_for();
  general.flag({'v', "version"}, "", wants_version);
  words = general.parse(words);
  if (wants_version) {
    words = {"version"};
  } else if (words.empty()) {
    print(general_help());
    return wants_help ? 0 : 1;
  }

  const std::string name = take_command(words);
  help += " " + name;
  // These two work however wrong a setting is.
  if (name != "config" && name != "help") {
    apply_settings(registry);
  }
  const auto command = commands().at(name).create(registry);
  Options options = options_for();
  command->define(options);
  words = options.parse(words);
  if (wants_help) {
    print(command_help(name, registry));
    return 0;
  }
  return command->run(words);
}

// A file that got the number of a closed standard descriptor would also get what is meant for that.
// Using one still fails, and a workload finds it closed.
void occupy_standard_descriptors() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0) {
      open("/dev/null", (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
    }
  }
}

void report(const char* cause, const std::string& remedy) {
  std::string text = fmt::format("phost: {}\n", printable(cause));
  if (!remedy.empty()) {
    text += fmt::format("  remedy: {}\n", printable(remedy));
  }
  std::fputs(text.c_str(), stderr);
}

}  // namespace
}  // namespace phost

int main(int argc, char** argv) {
  phost::occupy_standard_descriptors();
  phost::command_line = argv;
  std::string help = "phost help";
  try {
    return phost::dispatch({argv + 1, argv + argc}, help);
  } catch (const phost::WorkloadError& failure) {
    phost::report(failure.what(), failure.remedy());
    return failure.exit_status();
  } catch (const phost::Error& failure) {
    const bool needs_help = failure.remedy().empty() && failure.status() == PHOST_BAD_INPUT;
    phost::report(failure.what(), needs_help ? "see '" + help + "'" : failure.remedy());
  } catch (const std::exception& failure) {
    phost::report(failure.what(), "");
  }
  return 1;
}
