#include "cli/command.hpp"
#include "plugins/registry.hpp"
#include "profile/recording_file.hpp"

namespace phost {
namespace {

class Evlist : public Command {
 public:
  explicit Evlist(Registry& registry) : registry_(registry) {}

  void define(Options& options) override {
    file_.define(options);
    options.flag({'v', "verbose"}, "show each event's attributes", verbose_);
    options.flag({'g', "group"}, "show groups in braces", groups_);
  }

  int run(const Words& words) override {
    require_no_words(words);
    const uint32_t brief = groups_ ? PHOST_DESCRIBE_EVENT_GROUPS : PHOST_DESCRIBE_EVENTS;
    file_.describe(registry_, verbose_ ? uint32_t{PHOST_DESCRIBE_EVENT_ATTRIBUTES} : brief);
    return 0;
  }

 private:
  Registry& registry_;
  RecordingFile file_;
  bool verbose_ = false;
  bool groups_ = false;
};

const bool registered =
    register_command<Evlist>("evlist", "[OPTIONS]", "List the events of a recording");

}  // namespace
}  // namespace phost
