#include "cli/command.hpp"
#include "plugins/registry.hpp"
#include "profile/recording_file.hpp"

namespace phost {
namespace {

class BuildIdCache : public Command {
 public:
  explicit BuildIdCache(Registry& registry) : registry_(registry) {}

  void define(Options& options) override {
    options.list({'a', "add"}, "FILES", "add these ELF files", paths_[PHOST_CACHE_ADD]);
    options.list({'r', "remove"}, "FILES", "remove the builds that are at these paths now",
                 paths_[PHOST_CACHE_REMOVE]);
    options.list({'p', "purge"}, "FILES", "remove every build that came from these paths",
                 paths_[PHOST_CACHE_PURGE]);
    options.list({'M', "missing"}, "FILES", "list what these recordings need and the cache lacks",
                 paths_[PHOST_CACHE_MISSING]);
    options.action({'P', "purge-all"}, "empty the cache",
                   [this](bool on) { paths_[PHOST_CACHE_PURGE_ALL].resize(on ? 1 : 0); });
    options.action({'l', "list"}, "list the cache",
                   [this](bool on) { paths_[PHOST_CACHE_LIST].resize(on ? 1 : 0); });
  }

  int run(const Words& words) override {
    require_no_words(words);
    const auto& tools = require<phost_recording_tools>(registry_, PHOST_RECORDING_TOOLS_ID);
    bool acted = false;
    for (const uint32_t action : {PHOST_CACHE_PURGE_ALL, PHOST_CACHE_PURGE, PHOST_CACHE_REMOVE,
                                  PHOST_CACHE_ADD, PHOST_CACHE_MISSING, PHOST_CACHE_LIST}) {
      for (const std::string& path : paths_[action]) {
        print_lines(
            [&](phost_lines* out) { check(tools.cache, &registry_, action, path.c_str(), out); });
        acted = true;
      }
    }
    if (!acted) {
      throw Error(PHOST_BAD_INPUT, "there is nothing to do",
                  "give --list, --add or another option; 'phost help buildid-cache' lists them");
    }
    return 0;
  }

 private:
  Registry& registry_;
  std::map<uint32_t, Words> paths_;  // by action; one empty path for an action that takes none
};

const bool registered = register_command<BuildIdCache>(
    "buildid-cache", "OPTIONS", "Keep binaries for reading recordings after they have changed");

}  // namespace
}  // namespace phost
