#include <fmt/format.h>

#include <filesystem>

#include "cli/command.hpp"
#include "profile/names.hpp"
#include "profile/replay.hpp"
#include "views/exporter.hpp"
#include "views/progress.hpp"

namespace phost {
namespace {

class DataConvert : public Command {
 public:
  explicit DataConvert(Registry& registry) : registry_(registry), replay_(registry) {}

  void define(Options& options) override {
    replay_.define(options);
    options.text({0, "to"}, "FORMAT",
                 "folded, flamegraph, pprof, timeline, or that of another export plugin", format_);
    options.text({'o', "output"}, "FILE",
                 "write here; '-' is standard output. By default, standard output unless it is a "
                 "terminal, and otherwise a file named after the recording",
                 path_);
    options.text({0, "title"}, "TEXT", "what to call the profile, instead of its file's name",
                 title_);
  }

  int run(const Words& words) override {
    require_no_words(words);
    const phost_export& format = find_format();
    Pipeline& pipeline = replay_.open(PHOST_FEED_SYSCALLS);
    const std::string input = replay_.file.path();
    const std::string name(input == "-" ? "perf.data" : base_name(input));
    const bool named_here = path_.empty() && isatty(STDOUT_FILENO) != 0;
    if (named_here) {
      path_ = std::filesystem::path(name).replace_extension(format.extension);
    }
    refuse_to_overwrite(input, path_, "-o");
    const Output output(path_, STDOUT_FILENO);
    Exporter exporter(registry_, format, output, title_.empty() ? name : title_, replay_.symbolizer,
                      replay_.filter);
    Progress progress(exporter);
    const int status = pipeline.run(progress);
    if (named_here) {
      registry_.tell(fmt::format("wrote {} events to {}", exporter.count(), path_));
    }
    return status;
  }

 private:
  const phost_export& find_format() {
    if (!format_.empty()) {
      return require<phost_export>(registry_, PHOST_EXPORT_ID, format_.c_str());
    }
    if (const phost_interface* named = registry_.named(PHOST_EXPORT_ID)) {
      return *static_cast<const phost_export*>(named->table);
    }
    std::vector<std::string_view> names;
    for (const phost_interface* each : registry_.all(PHOST_EXPORT_ID)) {
      names.emplace_back(each->name);
    }
    throw Error(PHOST_BAD_INPUT, "no format was given",
                fmt::format("add --to and one of: {}", fmt::join(names, ", ")));
  }

  Registry& registry_;
  Replay replay_;
  std::string format_;
  std::string path_;
  std::string title_;
};

const bool registered = register_command<DataConvert>(
    "data convert", "--to FORMAT [OPTIONS]",
    "Export a recording as a flame graph, a timeline or another tool's profile");

}  // namespace
}  // namespace phost
