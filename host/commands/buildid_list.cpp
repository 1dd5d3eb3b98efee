#include "cli/command.hpp"
#include "plugins/registry.hpp"
#include "profile/recording_file.hpp"

namespace phost {
namespace {

class BuildIdList : public Command {
 public:
  explicit BuildIdList(Registry& registry) : registry_(registry) {}

  void define(Options& options) override {
    file_.define(options);
    options.flag({'H', "with-hits"}, "only objects that samples touch", only_hit_);
    options.flag({'k', "kernel"}, "show the running kernel's build-id", kernel_);
  }

  int run(const Words& words) override {
    require_no_words(words);
    const uint32_t listed = only_hit_ ? PHOST_DESCRIBE_HIT_BUILD_IDS : PHOST_DESCRIBE_BUILD_IDS;
    file_.describe(registry_, kernel_ ? uint32_t{PHOST_DESCRIBE_KERNEL_BUILD_ID} : listed);
    return 0;
  }

 private:
  Registry& registry_;
  RecordingFile file_;
  bool only_hit_ = false;
  bool kernel_ = false;
};

const bool registered = register_command<BuildIdList>(
    "buildid-list", "[OPTIONS]", "List the build-ids of a recording, or show that of an ELF file");

}  // namespace
}  // namespace phost
