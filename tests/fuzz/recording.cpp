// A recording, as `trace -i` reads it and as one other command does.
#include "cli/command.hpp"
#include "commands/trace/call_pairer.hpp"
#include "commands/trace/summary.hpp"
#include "pipeline/pipeline.hpp"
#include "target.hpp"

namespace phost::test {
namespace {

// The command itself would load the decoders anew for each input.
void trace(Registry& registry, const std::string& path, Syntax syntax) {
  static Catalogs catalogs(host());
  Pipeline pipeline(registry, {}, path,
                    PHOST_FEED_SYSCALLS | PHOST_FEED_SIGNALS | PHOST_FEED_STATUS);
  TraceEvents events(registry);
  events.settle(catalogs, pipeline.abi() != nullptr ? *pipeline.abi() : native_abi(), true);
  const Output output("/dev/null", -1);
  BufferedOutput out(output);
  Symbolizer symbolizer(registry);
  const auto lines = (syntax == Syntax::json ? make_json_lines : make_text_lines)(
      out, catalogs, symbolizer, {{syntax}});
  const SummaryOptions summary_options;
  Summary summary(catalogs, summary_options);
  const FilterOptions filter_options;
  TraceFilter filter(catalogs, events, filter_options, lines.get(), &summary);
  CallPairer pairer(catalogs, filter, 1'000'000);
  pipeline.run(pairer);
  summary.put_text(out);
}

void run(Registry& registry, Words words) {
  const auto command = commands().at(take_command(words)).create(registry);
  Options options;
  command->define(options);
  command->run(options.parse(words));
}

}  // namespace

void fuzz(Bytes input) {
  static const std::vector<Words> others = {{"script"},
                                            {"script", "--format", "json"},
                                            {"report", "--stdio", "--header"},
                                            {"report", "--stats"},
                                            {"evlist", "-v"},
                                            {"buildid-list"},
                                            {"inject", "-b", "-o", "/dev/null"}};
  folder().write("input", std::string(as_text(input)));
  Registry registry({plugin_folder()});
  registry.set("symbols.symfs", folder().path());
  registry.set("symbols.kallsyms", "/dev/null");
  const size_t choice = std::hash<std::string_view>()(as_text(input));
  try {
    trace(registry, folder().path("input"), static_cast<Syntax>(choice % 3));
  } catch (const Error&) {
    // The others may get further.
  }
  Words words = others[choice % others.size()];
  words.insert(words.end(), {"-i", folder().path("input")});
  run(registry, words);
}

}  // namespace phost::test
