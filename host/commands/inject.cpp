#include "cli/command.hpp"
#include "plugins/registry.hpp"
#include "profile/recording_file.hpp"

namespace phost {
namespace {

class Inject : public Command {
 public:
  explicit Inject(Registry& registry) : registry_(registry) {}

  void define(Options& options) override {
    options.text({'i', "input"}, "FILE", "the recording (default: standard input)", input_);
    options.text({'o', "output"}, "FILE", "its copy (default: standard output)", output_);
    options.flag({'b', "build-ids"}, "add the build-ids of objects that samples touch", hit_);
    options.flag({0, "buildid-all"}, "add the build-ids of all mapped objects", all_);
    options.implied({'j', "jit"}, "phost's commands read jitdump files themselves");
    RecordingFile::define_force(options);
  }

  int run(const Words& words) override {
    require_no_words(words);
    const uint32_t some = hit_ ? PHOST_INJECT_HIT_BUILD_IDS : PHOST_INJECT_NOTHING;
    check(require<phost_recording_tools>(registry_, PHOST_RECORDING_TOOLS_ID).inject, &registry_,
          input_.c_str(), output_.c_str(), all_ ? uint32_t{PHOST_INJECT_ALL_BUILD_IDS} : some);
    return 0;
  }

 private:
  Registry& registry_;
  std::string input_ = "-";
  std::string output_ = "-";
  bool hit_ = false;
  bool all_ = false;
};

const bool registered =
    register_command<Inject>("inject", "[OPTIONS]", "Copy a recording, adding build-ids");

}  // namespace
}  // namespace phost
