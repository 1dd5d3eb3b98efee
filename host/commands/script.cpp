#include "cli/command.hpp"
#include "cli/values.hpp"
#include "profile/replay.hpp"
#include "views/script_json.hpp"
#include "views/script_text.hpp"

namespace phost {
namespace {

class Script : public Command {
 public:
  explicit Script(Registry& registry) : registry_(registry), replay_(registry) {}

  void define(Options& options) override {
    replay_.define(options);
    replay_.define_header(options);
    style_.define(options);
    options.value(
        {0, "format"}, "perf|json", "perf's text, or one JSON object a line",
        [this](const std::string& text) { json_ = parse_choice(text, {"perf", "json"}) == 1; });
  }

  int run(const Words& words) override {
    require_no_words(words);
    if (json_ && style_.side_events.any()) {
      throw Error(PHOST_BAD_INPUT, "JSON holds samples and losses only",
                  "leave out --format json, or the --show options");
    }
    const Output output("-", STDOUT_FILENO);
    if (replay_.header_only()) {
      replay_.file.describe(registry_, PHOST_DESCRIBE_HEADER);
      return 0;
    }
    replay_.symbolizer.want_lines(json_ || style_.fields.asks_for({Field::srcline}));
    replay_.stacks.locate_branches = style_.fields.asks_for(branch_fields);
    Pipeline& pipeline = replay_.open();
    style_.fields.check(pipeline.types());
    // Standard output holds nothing but JSON when JSON is asked for.
    replay_.print_header(Output("", json_ ? STDERR_FILENO : STDOUT_FILENO));
    if (json_) {
      ScriptJson view(output, replay_.symbolizer, replay_.filter);
      return pipeline.run(view);
    }
    ScriptText view(output, replay_.symbolizer, replay_.filter, style_, pipeline.types());
    return pipeline.run(view);
  }

 private:
  Registry& registry_;
  Replay replay_;
  ScriptStyle style_;
  bool json_ = false;
};

const bool registered = register_command<Script>(
    "script", "[OPTIONS]", "Print each sample of a recording, with its stack");

}  // namespace
}  // namespace phost
