// A command's options, in perf's style.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace phost {

// Poco's OptionSet matches names, also abbreviated ones, and its HelpFormatter lists them. The
// scanner here adds what perf has and Poco lacks: clusters such as -aR, --no-x for every flag, and
// an end at the first word that is not an option.
class Options {
 public:
  struct Name {
    char letter;  // or 0
    std::string word;
  };
  // May throw; the error then names the option.
  using Handler = std::function<void(const std::string&)>;

  // --word sets the target and --no-word clears it. A word may itself start with "no-".
  void flag(Name name, std::string help, bool& target);
  void action(Name name, std::string help, std::function<void(bool)> handler);
  // One of perf's flags that asks for what phost does anyway, as `reason` says.
  void implied(Name name, const std::string& reason);
  void value(Name name, std::string argument, std::string help, Handler handler);
  void text(Name name, std::string argument, std::string help, std::string& target);
  // Each use adds the items of a list separated by commas.
  void list(Name name, std::string argument, std::string help, std::vector<std::string>& target);
  void number(Name name, std::string help, uint32_t& target);
  void number(Name name, std::string help, uint64_t& target);
  // The value is attached (-gVALUE, --word=VALUE) or, as in perf, the next word unless that is an
  // option. `accepts`, if given, can turn the next word down. Without a value the handler gets "".
  void optional_value(Name name, std::string argument, std::string help, Handler handler,
                      std::function<bool(const std::string&)> accepts = {});

  // For a command that shares a set of options, but in perf lacks one or gives it another letter.
  void forget(const std::string& word);
  void reletter(const std::string& word, char letter);

  // For commands without a workload: options may also follow other words.
  void allow_anywhere() { anywhere_ = true; }

  // Runs the handlers in the order of the words, and returns the words that remain.
  [[nodiscard]] std::vector<std::string> parse(std::span<const std::string> words) const;
  [[nodiscard]] std::string help(const std::string& command, const std::string& usage,
                                 const std::string& summary) const;

  struct Definition {
    Name name;
    std::string argument;  // empty for a flag
    std::string help;
    Handler on_value;
    std::function<void(bool)> on_flag;
    std::function<bool(const std::string&)> accepts;  // set if the value is optional
  };
  [[nodiscard]] const std::vector<Definition>& definitions() const { return definitions_; }

 private:
  std::vector<Definition> definitions_;
  bool anywhere_ = false;
};

}  // namespace phost
