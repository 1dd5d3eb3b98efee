#include "cli/options.hpp"

#include <Poco/Util/HelpFormatter.h>
#include <Poco/Util/OptionException.h>
#include <Poco/Util/OptionSet.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <phost/cxx/error.hpp>
#include <sstream>

#include "cli/values.hpp"

namespace phost {
namespace {

using Definition = Options::Definition;

std::string opposite(const std::string& word) {
  return word.starts_with("no-") ? word.substr(3) : "no-" + word;
}

// Sorted by long name, so that Poco meets an exact match before the names that it abbreviates.
Poco::Util::OptionSet option_set(std::vector<Definition> definitions) {
  std::ranges::sort(definitions, {}, [](const Definition& each) { return each.name.word; });
  Poco::Util::OptionSet set;
  for (const Definition& each : definitions) {
    Poco::Util::Option option(
        each.name.word, std::string(each.name.letter != 0 ? 1 : 0, each.name.letter), each.help);
    if (!each.argument.empty()) {
      option.argument(each.argument, !each.accepts);
    }
    set.addOption(option);
  }
  return set;
}

class Scanner {
 public:
  Scanner(const std::vector<Definition>& definitions, std::span<const std::string> words)
      : definitions_(definitions), set_(option_set(definitions)), words_(words) {}

  std::vector<std::string> scan(bool anywhere) {
    std::vector<std::string> rest;
    while (!words_.empty() && (anywhere || is_option(words_.front()))) {
      const std::string& word = take();
      if (word == "--") {
        break;
      }
      if (word.starts_with("--")) {
        scan_long(word.substr(2));
      } else if (is_option(word)) {
        scan_cluster(word.substr(1));
      } else {
        rest.push_back(word);
      }
    }
    rest.insert(rest.end(), words_.begin(), words_.end());
    return rest;
  }

 private:
  static bool is_option(const std::string& word) { return word.size() > 1 && word[0] == '-'; }

  const std::string& take() {
    const std::string& word = words_.front();
    words_ = words_.subspan(1);
    return word;
  }

  const Definition* find(const std::string& name, bool is_letter) const {
    try {
      const std::string& word = set_.getOption(name, is_letter).fullName();
      return &*std::ranges::find(definitions_, word,
                                 [](const Definition& each) { return each.name.word; });
    } catch (const Poco::Util::AmbiguousOptionException&) {
      throw Error(PHOST_BAD_INPUT, fmt::format("several options start with --{}", name));
    } catch (const Poco::Util::OptionException&) {
      return nullptr;
    }
  }

  void scan_long(const std::string& text) {
    const size_t equals = text.find('=');
    const std::string name = text.substr(0, equals);
    const Definition* option = find(name, false);
    const bool negated = option == nullptr;
    if (negated) {
      option = find(opposite(name), false);
    }
    if (option == nullptr || (negated && !option->on_flag)) {
      throw Error(PHOST_BAD_INPUT, fmt::format("unknown option --{}", name));
    }
    if (!option->on_flag) {
      give_value(*option, equals == std::string::npos ? std::nullopt
                                                      : std::optional(text.substr(equals + 1)));
    } else if (equals == std::string::npos) {
      option->on_flag(!negated);
    } else {
      throw Error(PHOST_BAD_INPUT, fmt::format("--{} takes no value", name));
    }
  }

  void scan_cluster(const std::string& letters) {
    for (size_t i = 0; i < letters.size(); ++i) {
      const Definition* option = find(letters.substr(i, 1), true);
      if (option == nullptr) {
        throw Error(PHOST_BAD_INPUT, fmt::format("unknown option -{}", letters[i]));
      }
      if (!option->on_flag) {
        give_value(*option,
                   i + 1 == letters.size() ? std::nullopt : std::optional(letters.substr(i + 1)));
        return;
      }
      option->on_flag(true);
    }
  }

  void give_value(const Definition& option, std::optional<std::string> value) {
    if (!value && !words_.empty() &&
        (!option.accepts || (!is_option(words_.front()) && option.accepts(words_.front())))) {
      value = take();
    }
    if (!value && !option.accepts) {
      throw Error(PHOST_BAD_INPUT,
                  fmt::format("--{} needs a value, {}", option.name.word, option.argument));
    }
    try {
      option.on_value(value.value_or(""));
    } catch (const Error& failure) {
      throw failure.context("--" + option.name.word);
    }
  }

  const std::vector<Definition>& definitions_;
  Poco::Util::OptionSet set_;
  std::span<const std::string> words_;
};

}  // namespace

void Options::flag(Name name, std::string help, bool& target) {
  action(std::move(name), std::move(help), [&target](bool on) { target = on; });
}

void Options::action(Name name, std::string help, std::function<void(bool)> handler) {
  definitions_.push_back({std::move(name), "", std::move(help), {}, std::move(handler)});
}

void Options::implied(Name name, const std::string& reason) {
  action(std::move(name), "accepted as in perf; " + reason, [](bool) {});
}

void Options::value(Name name, std::string argument, std::string help, Handler handler) {
  definitions_.push_back(
      {std::move(name), std::move(argument), std::move(help), std::move(handler)});
}

void Options::text(Name name, std::string argument, std::string help, std::string& target) {
  value(std::move(name), std::move(argument), std::move(help),
        [&target](const std::string& given) { target = given; });
}

void Options::list(Name name, std::string argument, std::string help,
                   std::vector<std::string>& target) {
  value(std::move(name), std::move(argument), std::move(help), [&target](const std::string& given) {
    std::ranges::move(split_list(given), std::back_inserter(target));
  });
}

void Options::number(Name name, std::string help, uint32_t& target) {
  value(std::move(name), "N", std::move(help), [&target](const std::string& given) {
    target = static_cast<uint32_t>(parse_number(given, UINT32_MAX));
  });
}

void Options::number(Name name, std::string help, uint64_t& target) {
  value(std::move(name), "N", std::move(help),
        [&target](const std::string& given) { target = parse_number(given); });
}

void Options::optional_value(Name name, std::string argument, std::string help, Handler handler,
                             std::function<bool(const std::string&)> accepts) {
  value(std::move(name), std::move(argument), std::move(help), std::move(handler));
  definitions_.back().accepts =
      accepts ? std::move(accepts) : [](const std::string&) { return true; };
}

void Options::forget(const std::string& word) {
  std::erase_if(definitions_, [&](const Definition& each) { return each.name.word == word; });
}

void Options::reletter(const std::string& word, char letter) {
  for (Definition& each : definitions_) {
    each.name.letter = each.name.word == word ? letter : each.name.letter;
  }
}

std::vector<std::string> Options::parse(std::span<const std::string> words) const {
  return Scanner(definitions_, words).scan(anywhere_);
}

std::string Options::help(const std::string& command, const std::string& usage,
                          const std::string& summary) const {
  const Poco::Util::OptionSet set = option_set(definitions_);
  Poco::Util::HelpFormatter formatter(set);
  formatter.setCommand(command);
  formatter.setUsage(usage);
  formatter.setHeader(summary);
  formatter.setWidth(100);
  formatter.setAutoIndent();
  std::ostringstream text;
  formatter.format(text);
  return text.str();
}

}  // namespace phost
