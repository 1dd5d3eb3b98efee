#include <Poco/Semaphore.h>

#include <future>

#include "cli/command.hpp"
#include "commands/diff/comparison.hpp"
#include "profile/replay.hpp"
#include "views/exporter.hpp"
#include "views/progress.hpp"

namespace phost {
namespace {

// Gives a recording's events to a function. Unlike a view, it has nothing to finish.
class Feed : public Sink {
 public:
  explicit Feed(std::function<void(const Event&)> take) : take_(std::move(take)) {}
  bool consume(const Event& event) override {
    take_(event);
    return true;
  }

 private:
  std::function<void(const Event&)> take_;
};

class Diff : public Command {
 public:
  explicit Diff(Registry& registry) : registry_(registry), replay_(registry) {}

  void define(Options& options) override {
    options.allow_anywhere();
    replay_.define(options);
    table_.define(options);
    style_.define(options);
    for (const char* word :
         {"input", "children", "call-graph", "inverted", "show-nr-samples", "show-total-period"}) {
      options.forget(word);
    }
    options.reletter("cpu", 0);
    options.reletter("comms", 'C');
    comparison_.define(options);
    options.text({0, "flamegraph"}, "FILE",
                 "write a differential flame graph here instead; '-' is standard output", page_);
  }

  int run(const Words& words) override {
    Words paths = words;
    if (paths.size() < 2) {
      paths.insert(paths.begin(), "perf.data.old");
      paths.resize(2, "perf.data");
    }
    if (!(page_.empty() ? print_tables(paths) : draw(paths))) {
      throw Error(PHOST_BAD_INPUT, "the recordings have no samples of the same event",
                  "'phost evlist -i FILE' shows a recording's events");
    }
    return 0;
  }

 private:
  static void read(Pipeline& pipeline, std::function<void(const Event&)> take) {
    Feed feed(std::move(take));
    Progress progress(feed);
    pipeline.run(progress);
  }

  // Most of the work is reading the files. The profiles share a symbolizer, so they take turns.
  static void read_together(std::span<Pipeline*> pipelines, std::deque<Profile>& profiles) {
    constexpr size_t events_per_turn = 16384;
    Poco::Semaphore turn(1);
    std::vector<std::future<void>> readings;
    readings.reserve(pipelines.size());
    for (size_t index = 0; index < pipelines.size(); ++index) {
      readings.push_back(std::async(std::launch::async, [&, index] {
        const auto release = [](Poco::Semaphore* taken) { taken->set(); };
        std::unique_ptr<Poco::Semaphore, decltype(release)> held;
        size_t count = 0;
        read(*pipelines[index], [&](const Event& event) {
          if (count++ % events_per_turn == 0) {
            held.reset();
            turn.wait();
            held.reset(&turn);
          }
          profiles[index].add(event);
        });
      }));
    }
    for (std::future<void>& reading : readings) {
      reading.get();
    }
  }

  bool print_tables(const Words& paths) {
    if (comparison_.order >= paths.size()) {
      throw Error(PHOST_BAD_INPUT, "--order names no recording", "count them from 0");
    }
    if (table_.sort.empty()) {
      table_.sort = parse_sort_order("dso,symbol");
    }
    table_.children = false;
    table_.graph.style = GraphOptions::Style::none;
    replay_.symbolizer.want_lines(table_.needs_lines());
    // Inlined code counts for the function that holds it, so only a filter can ask for its name.
    if (!replay_.filter.names_functions()) {
      replay_.symbolizer.want_no_inlines();
    }
    replay_.stacks.ip_only = true;
    replay_.stacks.locate_branches = (table_.detail() & Profile::branches) != 0;
    std::deque<Profile> profiles;
    std::vector<Pipeline*> pipelines;
    for (const std::string& path : paths) {
      pipelines.push_back(&replay_.open_file(path));
      profiles.emplace_back(replay_.symbolizer, replay_.filter, table_.detail(),
                            pipelines.back()->types());
    }
    read_together(pipelines, profiles);
    return print_comparison(Output("-", STDOUT_FILENO), profiles, paths, table_, style_,
                            comparison_) != 0;
  }

  bool draw(const Words& paths) {
    if (paths.size() != 2) {
      throw Error(PHOST_BAD_INPUT, "a flame graph compares two recordings only");
    }
    Pipeline& before = replay_.open_file(paths[0]);
    Pipeline& after = replay_.open_file(paths[1]);
    for (const std::string& path : paths) {
      refuse_to_overwrite(path, page_, "--flamegraph");
    }
    const Output output(page_, STDOUT_FILENO);
    Exporter exporter(registry_, require<phost_export>(registry_, PHOST_EXPORT_ID, "flamegraph"),
                      output, paths[1] + " against " + paths[0], replay_.symbolizer, replay_.filter,
                      PHOST_EXPORT_COMPARISON);
    read(after, [&](const Event& event) { exporter.consume(event); });
    const uint64_t own = exporter.count();
    read(before, [&](const Event& event) { exporter.add_baseline(event); });
    exporter.finish();
    return exporter.count() != own;
  }

  Registry& registry_;
  Replay replay_;
  HistogramOptions table_;
  ReportStyle style_;
  ComparisonOptions comparison_;
  std::string page_;
};

const bool registered = register_command<Diff>("diff", "[OPTIONS] [BASELINE] [RECORDING]...",
                                               "Compare recordings, function by function");

}  // namespace
}  // namespace phost
