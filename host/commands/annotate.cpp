#include <fmt/core.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/values.hpp"
#include "profile/profile_sink.hpp"
#include "profile/replay.hpp"
#include "views/annotation.hpp"
#include "views/graph_text.hpp"
#include "views/progress.hpp"
#include "views/table_layout.hpp"

namespace phost {
namespace {

class Annotate : public Command {
 public:
  explicit Annotate(Registry& registry)
      : registry_(registry), replay_(registry), annotator_(registry) {}

  void define(Options& options) override {
    options.allow_anywhere();
    replay_.define(options);
    for (const char* word : {"symbols", "no-inline", "max-stack", "unwind-style", "stitch-lbr"}) {
      options.forget(word);
    }
    annotator_.define(options);
    options.text({'s', "symbol"}, "NAME", "only this function", symbol_);
    options.flag({'l', "print-line"}, "first show the source lines with the most samples",
                 summary_);
    options.value({0, "percent-limit"}, "PERCENT", "leave out functions below this share",
                  [this](const std::string& text) { least_percent_ = parse_decimal(text); });
    options.implied({0, "stdio"}, "the listing is always printed");
    options.implied({0, "stdio2"}, "the listing is always printed");
    define_colour(options, output_);
  }

  int run(const Words& words) override {
    if (!words.empty()) {
      symbol_ = words.front();
      require_no_words({words.begin() + 1, words.end()});
    }
    replay_.symbolizer.want_no_inlines();
    replay_.stacks.ip_only = true;
    Pipeline& pipeline = replay_.open();
    Profile profile(replay_.symbolizer, replay_.filter, 0, pipeline.types());
    ProfileSink sink(profile, [&] {
      for (const Profile::Sums& sums : profile.events()) {
        print_functions(profile, sums);
      }
    });
    Progress progress(sink);
    const int status = pipeline.run(progress);
    if (printed_ == 0 && failure_) {
      throw Error(*failure_);
    }
    if (printed_ == 0) {
      throw Error(PHOST_BAD_INPUT,
                  "no samples were taken in " + (symbol_.empty() ? "a named function" : symbol_),
                  "'phost report --no-children' shows the functions that have some");
    }
    if (failure_) {
      registry_.tell(fmt::format("left out {} of {} functions; the first: {}", failed_,
                                 failed_ + printed_, failure_->what()));
    }
    return status;
  }

 private:
  void print_functions(const Profile& profile, const Profile::Sums& sums) {
    const auto all = sampled_functions(profile, sums);
    std::vector<const SampledFunction*> chosen;
    for (const auto& [key, function] : all) {
      if ((symbol_.empty() || symbol_ == function.site->locations.back().symbol) &&
          percentage(function.total.period, sums.total.period) >= least_percent_) {
        chosen.push_back(&function);
      }
    }
    std::ranges::stable_sort(chosen, std::greater(), [](auto* each) { return each->total.period; });
    for (const SampledFunction* function : chosen) {
      Annotation annotation;
      try {
        annotation = annotator_.annotate(*function, *sums.type);
      } catch (const Error& failure) {
        failure_ = failure_.value_or(failure);
        ++failed_;
        continue;
      }
      print_annotation(annotation);
      ++printed_;
    }
  }

  void print_annotation(const Annotation& annotation) {
    if (summary_) {
      std::vector<std::pair<std::string, double>> lines(annotation.by_source_line.begin(),
                                                        annotation.by_source_line.end());
      std::ranges::stable_sort(lines, std::greater(), [](auto& line) { return line.second; });
      out_.put("Sorted summary\n--------------\n");
      for (const auto& [place, percent] : lines) {
        out_.put(percent >= warm_percent ? fmt::format("{:8.2f} {}\n", percent, place) : "");
      }
    }
    out_.put(fmt::format("{}\n{:-<{}}\n", annotation.heading, "", annotation.heading.size()));
    const bool colour = output_.wants_colour();
    for (const Annotation::Line& line : annotation.lines) {
      out_.put(colour ? coloured(line.text, line.percent) : line.text);
      out_.put('\n');
    }
    out_.put('\n');
    out_.flush();
  }

  Registry& registry_;
  Replay replay_;
  Annotator annotator_;
  Output output_{"-", STDOUT_FILENO};
  BufferedOutput out_{output_};
  std::string symbol_;
  double least_percent_ = 0;
  bool summary_ = false;
  size_t printed_ = 0;
  size_t failed_ = 0;
  std::optional<Error> failure_;  // the first
};

const bool registered = register_command<Annotate>(
    "annotate", "[OPTIONS] [FUNCTION]", "Show the instructions and source lines that samples hit");

}  // namespace
}  // namespace phost
