#include "cli/command.hpp"
#include "config/config_text.hpp"
#include "config/configuration.hpp"
#include "plugins/registry.hpp"
#include "text/escape.hpp"
#include "text/output.hpp"

namespace phost {
namespace {

class Config : public Command {
 public:
  explicit Config(Registry& registry) : registry_(registry) {}

  void define(Options& options) override {
    options.flag({'l', "list"}, "show every setting that is made", list_);
    options.flag({0, "system"}, "use only /etc/phostconfig", system_);
    options.flag({0, "user"}, "use only ~/.phostconfig", user_);
    options.allow_anywhere();
  }

  int run(const Words& words) override {
    if (system_ && user_) {
      throw Error(PHOST_BAD_INPUT, "--system and --user each name one file", "give one of them");
    }
    if (list_) {
      require_no_words(words);
    }
    const ConfigScope scope = system_ ? ConfigScope::system
                              : user_ ? ConfigScope::user
                                      : ConfigScope::both;
    Words changes;
    Words queries;
    for (const std::string& word : words) {
      if (word.contains('=')) {
        changes.push_back(word);
      } else {
        queries.push_back(canonical_key(word));
      }
    }
    if (!changes.empty()) {
      change_settings(scope, changes, registry_);
    }
    const auto settings = read_settings(scope, registry_);
    if (words.empty()) {
      for (const auto& setting : settings) {
        queries.push_back(setting.first);
      }
    }
    for (const std::string& key : queries) {
      if (const auto found = settings.find(key); found != settings.end()) {
        print(printable(key + "=" + found->second) + "\n");
      }
    }
    return 0;
  }

 private:
  Registry& registry_;
  bool list_ = false;
  bool system_ = false;
  bool user_ = false;
};

const bool registered = register_command<Config>("config", "[OPTIONS] [SECTION.NAME[=VALUE]]...",
                                                 "Show and change the settings");

}  // namespace
}  // namespace phost
