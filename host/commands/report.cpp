#include <algorithm>

#include "cli/command.hpp"
#include "profile/event_traits.hpp"
#include "profile/profile_sink.hpp"
#include "profile/replay.hpp"
#include "views/browser/browser.hpp"
#include "views/browser/profile_outline.hpp"
#include "views/progress.hpp"

namespace phost {
namespace {

class Report : public Command {
 public:
  explicit Report(Registry& registry)
      : registry_(registry), replay_(registry), browser_(registry) {}

  void define(Options& options) override {
    replay_.define(options);
    replay_.define_header(options);
    table_.define(options);
    style_.define(options);
    browser_.define(options);
    options.flag({0, "stats"}, "count the recording's records of each kind", stats_);
    options.action({'b', "branch-stack"}, "count branch records instead of samples",
                   [this](bool on) { branches_ = on; });
    style_.define_limit(options, table_.graph);
    options.list({'F', "fields"}, "FIELDS",
                 "the columns: overhead, overhead_children, sample, period and sort keys", fields_);
    define_colour(options, output_);
  }

  int run(const Words& words) override {
    require_no_words(words);
    if (stats_ || replay_.header_only()) {
      replay_.file.describe(registry_, stats_ ? PHOST_DESCRIBE_STATS : PHOST_DESCRIBE_HEADER);
      return 0;
    }
    apply_fields();
    replay_.symbolizer.want_lines(table_.needs_lines());
    replay_.stacks.locate_branches = table_.sort.empty() || counts_branches();
    Pipeline& pipeline = replay_.open();
    choose_columns(pipeline.types());
    replay_.print_header(output_);

    Profile profile(replay_.symbolizer, replay_.filter,
                    table_.detail() | (counts_branches() ? Profile::branches : 0U),
                    pipeline.types());
    ProfileSink sink(profile, [&] { show(profile); });
    Progress progress(sink);
    const int status = pipeline.run(progress);
    if (profile.empty()) {
      registry_.tell("there are no samples to report");
    }
    return status;
  }

 private:
  // Their keys come before those of --sort.
  void apply_fields() {
    SortOrder keys;
    for (const std::string& field : fields_) {
      if (field == "sample" || field == "period") {
        (field == "sample" ? style_.show_samples : style_.show_period) = true;
      } else if (field != "overhead_children") {
        std::ranges::copy(parse_sort_order(field), std::back_inserter(keys));
      }
    }
    if (!fields_.empty()) {
      table_.children = std::ranges::count(fields_, "overhead_children") != 0;
    }
    std::erase_if(table_.sort,
                  [&](const SortKey* key) { return std::ranges::count(keys, key) != 0; });
    table_.sort.insert(table_.sort.begin(), keys.begin(), keys.end());
  }

  void show(const Profile& profile) {
    if (profile.empty() || !style_.separator.empty() || !browser_.open(output_)) {
      print_report(output_, profile, table_, style_);
      return;
    }
    ProfileOutline outline(registry_, table_, style_);
    outline.show(profile, "");
    while (browser_.turn(outline, 1000)) {
    }
    browser_.close();
  }

  [[nodiscard]] bool counts_branches() const {
    return branches_.value_or(false) || (table_.detail() & Profile::branches) != 0;
  }

  void choose_columns(std::span<const phost_event_type* const> types) {
    const bool has_branches =
        std::ranges::any_of(types, [](auto* type) { return EventTraits(*type).has_branch_list; });
    if (counts_branches() && !has_branches) {
      throw Error(PHOST_BAD_INPUT, "the recording has no branch records", "record with -b");
    }
    if (table_.sort.empty()) {
      table_.sort =
          parse_sort_order(branches_.value_or(has_branches) ? "comm,dso_from,symbol_from,symbol_to"
                                                            : "comm,dso,symbol");
    }
  }

  Registry& registry_;
  Replay replay_;
  Browser browser_;
  HistogramOptions table_;
  ReportStyle style_;
  Output output_{"-", STDOUT_FILENO};
  std::vector<std::string> fields_;
  std::optional<bool> branches_;
  bool stats_ = false;
};

const bool registered = register_command<Report>(
    "report", "[OPTIONS]", "Sum a recording's samples by function, with call graphs");

}  // namespace
}  // namespace phost
