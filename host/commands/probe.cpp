#include <phost/draft/probes.h>
#include <unistd.h>

#include <algorithm>

#include "cli/command.hpp"
#include "plugins/registry.hpp"
#include "profile/recording_file.hpp"

namespace phost {
namespace {

void run_action(Registry& registry, uint32_t action, const phost_probe_options& options,
                const Words& words, bool quiet = false) {
  const Instance<phost_probes> probes(registry, PHOST_PROBES_ID);
  std::vector<const char*> texts;
  for (const std::string& word : words) {
    texts.push_back(word.c_str());
  }
  phost_lines nowhere = {[](phost_lines*, const char*) {}};
  print_lines([&](phost_lines* out) {
    check(probes->run, probes.get(), action, &options, texts.data(), texts.size(),
          quiet ? &nowhere : out);
  });
}

class Probe : public Command {
 public:
  explicit Probe(Registry& registry) : registry_(registry) {}

  void define(Options& options) override {
    const auto asks = [this](uint32_t action) {
      return [this, action](const std::string& word) { words_[action].push_back(word); };
    };
    const auto sets = [this](uint32_t flag) {
      return [this, flag](bool on) {
        options_.flags = on ? options_.flags | flag : options_.flags & ~flag;
      };
    };
    options.allow_anywhere();
    options.value({'a', "add"}, "DEFINITION",
                  "add a probe: [[GROUP:]EVENT=]POINT [[NAME=]VARIABLE[:TYPE]...]",
                  asks(PHOST_PROBE_ADD));
    options.value({'D', "definition"}, "DEFINITION", "show a probe in the kernel's syntax",
                  asks(PHOST_PROBE_TRANSLATE));
    options.value({'d', "del"}, "[GROUP:]EVENT", "delete the probes that match",
                  asks(PHOST_PROBE_DELETE));
    options.optional_value({'l', "list"}, "[GROUP:]EVENT", "list the probes",
                           asks(PHOST_PROBE_LIST));
    options.optional_value({'F', "funcs"}, "FILTER", "list the functions (default !_*)",
                           asks(PHOST_PROBE_FUNCTIONS));
    options.value({'L', "line"}, "FUNCTION|FILE[:FIRST[-LAST]]",
                  "show the source, and number the lines that can be probed",
                  asks(PHOST_PROBE_LINES));
    options.value({'V', "vars"}, "POINT", "list the variables that can be read there",
                  asks(PHOST_PROBE_VARIABLES));
    options.text({'x', "exec"}, "FILE",
                 "a program or a library, by path or as in libc; the default is the kernel",
                 object_);
    options.text({'m', "module"}, "NAME", "a loaded kernel module", module_);
    options.text({'k', "vmlinux"}, "FILE", "the kernel's debug file", vmlinux_);
    options.text({'s', "source"}, "FOLDER", "where the source files are", source_);
    options.text({0, "filter"}, "FILTER", "for -F and -l, as if it followed them", filter_);
    options.number({0, "max-probes"}, "the most sites of one definition (1024)",
                   options_.most_sites);
    options.action({'n', "dry-run"}, "add and delete nothing", sets(PHOST_PROBE_DRY_RUN));
    options.action({'f', "force"}, "number an event whose name is taken, and allow a harmful place",
                   sets(PHOST_PROBE_FORCE));
    options.action({0, "no-inlines"}, "leave out inlined calls", sets(PHOST_PROBE_NO_INLINES));
    options.action({0, "externs"}, "list global variables too", sets(PHOST_PROBE_EXTERNS));
    options.flag({'q', "quiet"}, "do not say what was added or deleted", quiet_);
  }

  int run(const Words& words) override {
    // As in perf, the other words make up one definition.
    std::string joined;
    for (const std::string& word : words) {
      joined += word + " ";
    }
    if (!words.empty()) {
      words_[PHOST_PROBE_ADD].push_back(joined);
    }
    if (words_.empty()) {
      throw Error(PHOST_BAD_INPUT, "there is nothing to do",
                  "give a definition, -l or another option; 'phost help probe' lists them");
    }
    const auto given = [](const std::string& text) {
      return text.empty() ? nullptr : text.c_str();
    };
    if (!object_.empty() && !(module_ + vmlinux_).empty()) {
      throw Error(PHOST_BAD_INPUT, "-x names a program, and -m and -k a part of the kernel",
                  "give one of them");
    }
    // A file in this folder comes before a program of the same name on PATH.
    if (!object_.contains('/') && ::access(object_.c_str(), F_OK) == 0) {
      object_.insert(0, "./");
    }
    options_.object = given(object_);
    options_.module = given(module_);
    options_.vmlinux = given(vmlinux_);
    options_.source_folder = given(source_);
    for (const uint32_t action :
         {PHOST_PROBE_DELETE, PHOST_PROBE_ADD, PHOST_PROBE_TRANSLATE, PHOST_PROBE_LIST,
          PHOST_PROBE_FUNCTIONS, PHOST_PROBE_LINES, PHOST_PROBE_VARIABLES}) {
      if (Words& asked = words_[action]; !asked.empty()) {
        if (action == PHOST_PROBE_LIST || action == PHOST_PROBE_FUNCTIONS) {
          std::ranges::replace(asked, std::string(), filter_);
        }
        run_action(registry_, action, options_, asked,
                   quiet_ && (action == PHOST_PROBE_ADD || action == PHOST_PROBE_DELETE));
      }
    }
    return 0;
  }

 private:
  Registry& registry_;
  std::map<uint32_t, Words> words_;  // by action
  phost_probe_options options_ = sized<phost_probe_options>();
  std::string object_;
  std::string module_;
  std::string vmlinux_;
  std::string source_;
  std::string filter_;
  bool quiet_ = false;
};

class Kallsyms : public Command {
 public:
  explicit Kallsyms(Registry& registry) : registry_(registry) {}

  void define(Options& /*options*/) override {}

  int run(const Words& words) override {
    if (words.empty()) {
      throw Error(PHOST_BAD_INPUT, "no symbol is named", "try 'phost kallsyms vfs_read'");
    }
    run_action(registry_, PHOST_PROBE_KALLSYMS, sized<phost_probe_options>(), words);
    return 0;
  }

 private:
  Registry& registry_;
};

const bool registered =
    register_command<Probe>("probe", "[OPTIONS] [DEFINITION]",
                            "Define events at functions, source lines and markers") &&
    register_command<Kallsyms>("kallsyms", "SYMBOL...",
                               "Show where symbols are in the running kernel");

}  // namespace
}  // namespace phost
