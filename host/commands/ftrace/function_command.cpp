#include "commands/ftrace/function_command.hpp"

#include <fmt/core.h>

#include "cli/values.hpp"
#include "pipeline/pipeline.hpp"
#include "text/escape.hpp"

namespace phost {

std::string_view FunctionNames::of(const phost_frame& frame) {
  const Site& site = symbolizer_.site(frame, 0);
  if (site.id >= names_.size()) {
    names_.resize(site.id + 1);
  }
  std::string& name = names_[site.id];
  if (name.empty()) {
    const char* symbol = site.locations.back().symbol;
    const std::string_view object = site.object_name();
    name = symbol == nullptr                ? fmt::format("{:#x}", frame.address)
           : object.starts_with("[kernel.") ? printable(symbol)
                                            : printable(fmt::format("{} {}", symbol, object));
  }
  return name;
}

void FunctionCommand::define_common(Options& options) {
  target_.define_tasks(options, 0);
  options.reletter("tid", 0);  // perf's -t is the tracer here
  options.list({'T', "trace-funcs"}, "GLOBS", "only these functions", only_);
  options.value({'m', "buffer-size"}, "SIZE", "each processor's buffer, such as 64M",
                [this](const std::string& text) { buffer_bytes_ = parse_buffer_size(text); });
  options.text({'o', "output"}, "FILE", "write here, not to standard output", output_);
}

void FunctionCommand::define_graph(Options& options,
                                   const std::function<bool(const std::string&)>& other) {
  options.list({'N', "notrace-funcs"}, "GLOBS", "not these functions", never_);
  options.list({'G', "graph-funcs"}, "GLOBS", "only these and all that they call", graph_only_);
  options.list({'g', "nograph-funcs"}, "GLOBS", "not these, nor what they call", graph_never_);
  const std::string choices = fmt::format("nosleep-time, noirqs, thresh=MICROSECONDS, depth=N{}",
                                          other ? ", verbose, tail" : "");
  options.value({0, "graph-opts"}, "LIST", choices, [=, this](const std::string& text) {
    for (const std::string& item : split_list(text)) {
      const std::string value = item.substr(item.find('=') + 1);
      if (item == "nosleep-time") {
        request_.flags |= PHOST_FUNCTIONS_NO_SLEEP_TIME;
      } else if (item == "noirqs") {
        request_.flags |= PHOST_FUNCTIONS_NO_INTERRUPTS;
      } else if (item.starts_with("thresh=")) {
        request_.threshold_us = parse_number(value, INT32_MAX);
      } else if (item.starts_with("depth=")) {
        request_.max_depth = parse_number(value, INT32_MAX);
      } else if (!other || !other(item)) {
        throw Error(PHOST_BAD_INPUT, fmt::format("'{}' is not one of {}", item, choices));
      }
    }
  });
}

int FunctionCommand::trace(const Words& words,
                           const std::function<std::unique_ptr<Sink>(BufferedOutput&)>& view) {
  require<phost_function_tracer>(registry_, PHOST_FUNCTION_TRACER_ID);
  std::deque<std::vector<const char*>> lists;
  const auto patterns = [&lists](const Words& globs) {
    std::vector<const char*>& list = lists.emplace_back();
    for (const std::string& glob : globs) {
      list.push_back(glob.c_str());
    }
    return phost_patterns{list.data(), list.size()};
  };
  request_.only = patterns(only_);
  request_.never = patterns(never_);
  request_.graph_only = patterns(graph_only_);
  request_.graph_never = patterns(graph_never_);
  const phost_event_type type{.size = sizeof type,
                              .kind = PHOST_TYPE_FUNCTIONS,
                              .name = "ftrace",
                              .call_graph = "no",
                              .context = &request_};
  const phost_event_type* types[] = {&type};

  const Output output(output_, STDOUT_FILENO);
  target_.prepare(words, output.fd());
  Pipeline pipeline(registry_, {}, target_,
                    {.types = types, .buffer_bytes = buffer_bytes_, .only_source = "ftrace"});
  BufferedOutput out(output);
  return pipeline.run(*view(out));
}

}  // namespace phost
