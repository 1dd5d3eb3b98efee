#include "cli/values.hpp"
#include "commands/ftrace/function_lines.hpp"
#include "profile/recording_file.hpp"

namespace phost {
namespace {

class FtraceTrace : public FunctionCommand {
 public:
  using FunctionCommand::FunctionCommand;

  void define(Options& options) override {
    define_common(options);
    define_graph(options, [this](const std::string& item) {
      verbose_ = verbose_ || item == "verbose";
      lines_.tail = lines_.tail || item == "tail";
      return item == "verbose" || item == "tail";
    });
    options.value({'t', "tracer"}, "TRACER", "function_graph or function",
                  [this](const std::string& text) {
                    graph_ = parse_choice(text, {"function_graph", "function"}) == 0;
                  });
    options.value(
        {0, "func-opts"}, "LIST", "call-graph, irq-info", [this](const std::string& text) {
          for (const std::string& item : split_list(text)) {
            (parse_choice(item, {"call-graph", "irq-info"}) == 0 ? stacks_ : irq_info_) = true;
          }
        });
    options.optional_value(
        {'F', "funcs"}, "GLOB", "list the functions that can be traced",
        [this](const std::string& glob) { listed_ = glob.empty() ? "*" : glob; });
  }

  int run(const Words& words) override {
    if (!listed_.empty()) {
      require_no_words(words);
      const auto& tracer = require<phost_function_tracer>(registry_, PHOST_FUNCTION_TRACER_ID);
      print_lines([&](phost_lines* out) { check(tracer.list, &registry_, listed_.c_str(), out); });
      return 0;
    }
    const bool for_graph = !graph_only_.empty() || !graph_never_.empty() || request_.flags != 0 ||
                           request_.max_depth != 0 || request_.threshold_us != 0 || verbose_ ||
                           lines_.tail;
    const bool for_calls = stacks_ || irq_info_;
    lines_.graph = graph_.value_or(for_graph || (only_.empty() && never_.empty() && !for_calls));
    if (lines_.graph ? for_calls : for_graph) {
      throw Error(PHOST_BAD_INPUT,
                  "--func-opts is for the function tracer, and -G, -g and --graph-opts are for "
                  "function_graph");
    }
    // A stack for every call of the kernel can bring the machine to a halt.
    if (stacks_ && only_.empty()) {
      throw Error(PHOST_BAD_INPUT, "--func-opts call-graph is too costly for all functions",
                  "choose some with -T");
    }
    lines_.state = verbose_ || irq_info_;
    request_.flags |= (lines_.graph ? PHOST_FUNCTIONS_GRAPH : 0) |
                      (stacks_ ? PHOST_FUNCTIONS_STACKS : 0) |
                      (lines_.state ? PHOST_FUNCTIONS_STATE : 0);
    return trace(
        words, [this](BufferedOutput& out) { return make_function_lines(registry_, out, lines_); });
  }

 private:
  FunctionLineOptions lines_;
  std::optional<bool> graph_;
  std::string listed_;
  bool verbose_ = false;
  bool stacks_ = false;
  bool irq_info_ = false;
};

constexpr const char* usage = "[OPTIONS] [--] [WORKLOAD ARGS...]";
const bool registered =
    register_command<FtraceTrace>("ftrace", usage, "Show the kernel's function calls") &&
    register_command<FtraceTrace>("ftrace trace", usage, "The same as ftrace");

}  // namespace
}  // namespace phost
