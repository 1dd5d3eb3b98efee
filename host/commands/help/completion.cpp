#include <Poco/String.h>
#include <fmt/core.h>

#include <map>

#include "commands/help/manual.hpp"

namespace phost {
namespace {

// What may follow the words so far.
struct Level {
  std::map<std::string, std::string> subcommands;  // with their summaries
  std::vector<ManualOption> options = common_options;
  bool takes_workload = false;
};

// By the words so far, such as "phost" or "phost data".
std::map<std::string, Level> levels_of(const Manual& manual) {
  std::map<std::string, Level> levels;
  for (const ManualEntry& entry : manual) {
    const std::string path = "phost " + entry.name;
    Level& level = levels[path];
    level.options.insert(level.options.end(), entry.options.begin(), entry.options.end());
    level.takes_workload = entry.usage.contains("WORKLOAD");
    const size_t space = path.rfind(' ');
    levels[path.substr(0, space)].subcommands[path.substr(space + 1)] = entry.summary;
    levels["phost"].subcommands.emplace(entry.name.substr(0, entry.name.find(' ')), entry.summary);
  }
  levels["phost"].options.push_back({'v', "version", "", "show phost's version"});
  return levels;
}

// "FILE", "DIR", "PLUGIN", literal choices separated by spaces, or empty if anything will do.
std::string values_of(const ManualOption& option) {
  const std::string& argument = option.argument;
  if (option.word == "plugin") {
    return "PLUGIN";
  }
  if (argument == "FILE" || argument == "PATH") {
    return "FILE";
  }
  const bool lists_choices =
      argument.contains('|') &&
      argument.find_first_not_of("abcdefghijklmnopqrstuvwxyz-|") == std::string::npos;
  return argument == "DIR" || lists_choices ? Poco::replace(argument, "|", " ") : "";
}

std::vector<std::string> spellings_of(const ManualOption& option) {
  std::vector<std::string> spellings{"--" + option.word};
  if (option.letter != 0) {
    spellings.push_back({'-', option.letter});
  }
  return spellings;
}

std::string shell_word(const std::string& text) {
  return "'" + Poco::replace(text, "'", "'\\''") + "'";
}

constexpr const char* bash_function = R"sh(
_phost() {
  local -a words
  local line=${COMP_LINE:0:COMP_POINT} level=phost pending='' ended='' word
  read -ra words <<<"$line"
  [[ $line != *[[:space:]] ]] || words+=('')
  local last=${words[-1]}

  for word in "${words[@]:1:${#words[@]}-2}"; do
    if [[ $pending ]]; then
      pending=
    elif [[ $word == -- && ! $ended ]]; then
      ended=1
    elif [[ $word == -* && ! $ended ]]; then
      [[ ! ${_phost_values["$level $word"]+set} ]] || pending=$word
    elif [[ ${_phost_options["$level $word"]+set} ]]; then
      level+=" $word"
    else
      return 0  # the workload's own arguments, which complete as file names
    fi
  done
  [[ $last != --*=* ]] || pending=${last%%=*}

  local -a wanted
  if [[ $pending ]]; then
    local values=${_phost_values["$level $pending"]-${_phost_values["$level $pending="]-}}
    case $values in
      FILE) return 0 ;;
      DIR) compopt -o filenames 2>/dev/null; wanted=(-d) ;;
      PLUGIN) wanted=(-W "$("$1" plugins 2>/dev/null | grep -oE '^[[:alnum:]_-]+')") ;;
      *) compopt +o default 2>/dev/null; wanted=(-W "$values") ;;
    esac
  elif [[ $last == -* ]]; then
    wanted=(-W "${_phost_options[$level]}")
  elif [[ $level == 'phost help' ]]; then
    wanted=(-W "${_phost_subcommands[phost]}")
  else
    wanted=(-W "${_phost_subcommands[$level]}")
    [[ ! ${_phost_workloads[$level]} || $last == */* ]] || wanted+=(-c)
  fi
  mapfile -t COMPREPLY < <(compgen "${wanted[@]}" -- "$2" | sort -u)
}

complete -o default -F _phost phost
)sh";

constexpr const char* zsh_function = R"sh(
(( $+functions[_phost_plugin_names] )) || _phost_plugin_names() {
  compadd "$@" -- ${(f)"$(phost plugins 2>/dev/null | grep -oE '^[[:alnum:]_-]+')"} || _files
}

_phost_level() {
  local level=$1 curcontext=$curcontext state line rest=_files
  local -a options subcommands expl
  local -A opt_args
  _phost_describe $level

  _arguments -C -s -S $options '(-)1: :->first' '(-)*:: :->rest' && return
  if [[ $state == first ]]; then
    _describe command subcommands && return
    [[ $rest == _normal ]] && _command_names -e || _files
  elif [[ $state == rest ]] && (( ${subcommands[(I)${(b)words[1]}:*]} )); then
    _phost_level "$level $words[1]"
  elif [[ $state == rest ]]; then
    $rest
  fi
}

_phost_level phost
)sh";

std::string zsh_specification(const ManualOption& option, const std::string& spelling) {
  const auto escaped = [](std::string text) {
    for (const std::string special : {"\\", "[", "]", ":"}) {
      Poco::replaceInPlace(text, special, "\\" + special);
    }
    return text;
  };
  const std::string help = "[" + escaped(option.help) + "]";
  if (option.argument.empty()) {
    return spelling + help;
  }
  static const std::map<std::string, std::string> actions = {
      {"FILE", "_files"}, {"DIR", "_files -/"}, {"PLUGIN", "_phost_plugin_names"}, {"", " "}};
  const std::string values = values_of(option);
  const auto action = actions.find(values);
  const bool is_long = spelling.size() > 2;
  const char* joint = option.optional ? (is_long ? "=-" : "-") : (is_long ? "=" : "+");
  return fmt::format("*{}{}{}{}{}:{}", spelling, joint, help, option.optional ? "::" : ":",
                     escaped(option.argument),
                     action != actions.end() ? action->second : "(" + values + ")");
}

}  // namespace

std::string bash_completion(const Manual& manual) {
  std::string text =
      "# Generated by 'phost help --generate'.\n"
      "declare -gA _phost_options _phost_subcommands _phost_values _phost_workloads\n";
  const auto set = [&](const char* table, const std::string& key, const std::string& value) {
    text += fmt::format("_phost_{}[{}]={}\n", table, shell_word(key), shell_word(value));
  };
  for (const auto& [path, level] : levels_of(manual)) {
    std::string options;
    for (const ManualOption& option : level.options) {
      for (const std::string& spelling : spellings_of(option)) {
        options += spelling + " ";
        if (!option.argument.empty()) {
          // An optional value is completed only after '='.
          set("values", fmt::format("{} {}{}", path, spelling, option.optional ? "=" : ""),
              values_of(option));
        }
      }
    }
    std::string subcommands;
    for (const auto& subcommand : level.subcommands) {
      subcommands += subcommand.first + " ";
    }
    set("options", path, options);
    set("subcommands", path, subcommands);
    set("workloads", path, level.takes_workload ? "1" : "");
  }
  return text + bash_function;
}

std::string zsh_completion(const Manual& manual) {
  std::string text =
      "#compdef phost\n# Generated by 'phost help --generate'.\n\n_phost_describe() {\n  case $1 "
      "in\n";
  for (const auto& [path, level] : levels_of(manual)) {
    text += fmt::format("  {})\n    options=(\n", shell_word(path));
    for (const ManualOption& option : level.options) {
      for (const std::string& spelling : spellings_of(option)) {
        text += fmt::format("      {}\n", shell_word(zsh_specification(option, spelling)));
      }
    }
    text += "    )\n    subcommands=(\n";
    for (const auto& [name, summary] : level.subcommands) {
      text += fmt::format("      {}\n", shell_word(fmt::format("{}:{}", name, summary)));
    }
    text += fmt::format("    )\n{}    ;;\n", level.takes_workload ? "    rest=_normal\n" : "");
  }
  return text + "  esac\n}\n" + zsh_function;
}

}  // namespace phost
