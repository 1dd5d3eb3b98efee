#include <algorithm>
#include <filesystem>

#include "cli/command.hpp"
#include "commands/help/manual.hpp"
#include "text/output.hpp"

namespace phost {
namespace {

class Help : public Command {
 public:
  explicit Help(Registry& registry) : registry_(registry) {}

  void define(Options& options) override {
    options.text({0, "generate"}, "DIR",
                 "write the man pages and the bash and zsh completion below this folder", folder_);
  }

  int run(const Words& words) override {
    if (!folder_.empty()) {
      require_no_words(words);
      generate();
      return 0;
    }
    Words rest = words;
    print(rest.empty() ? general_help() : command_help(take_command(rest), registry_));
    return 0;
  }

 private:
  [[nodiscard]] Manual describe_commands() const {
    Manual manual;
    for (const auto& [name, info] : commands()) {
      const auto command = info.create(registry_);
      Options options;
      command->define(options);
      ManualEntry& entry = manual.emplace_back(ManualEntry{name, info.usage, info.summary});
      for (const Options::Definition& option : options.definitions()) {
        entry.options.push_back({option.name.letter, option.name.word, option.argument, option.help,
                                 option.accepts != nullptr});
      }
      std::ranges::sort(entry.options, {}, &ManualOption::word);
    }
    return manual;
  }

  void write(const std::string& name, const std::string& text) const {
    using std::filesystem::perms;
    const std::filesystem::path path = folder_ + "/" + name;
    std::filesystem::create_directories(path.parent_path());
    Output(path, STDOUT_FILENO).write(text);
    std::filesystem::permissions(path, perms::group_read | perms::others_read,
                                 std::filesystem::perm_options::add);
  }

  void generate() const {
    const Manual manual = describe_commands();
    write("man/man1/phost.1", general_man_page(manual));
    for (const ManualEntry& entry : manual) {
      write("man/man1/" + page_name(entry) + ".1", man_page(manual, entry));
    }
    write("bash-completion/completions/phost", bash_completion(manual));
    write("zsh/site-functions/_phost", zsh_completion(manual));
  }

  Registry& registry_;
  std::string folder_;
};

const bool registered =
    register_command<Help>("help", "[COMMAND]", "List the commands, or one command's options");

}  // namespace
}  // namespace phost
