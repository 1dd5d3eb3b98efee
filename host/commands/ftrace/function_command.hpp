// What `ftrace trace`, `ftrace latency` and `ftrace profile` share.
#pragma once

#include <phost/draft/function_tracer.h>

#include "cli/command.hpp"
#include "pipeline/event.hpp"
#include "target/target.hpp"
#include "text/buffered_output.hpp"
#include "views/symbolizer.hpp"

namespace phost {

// The record of a sample from the function tracer.
inline phost_function_record function_record(const Event& event) {
  phost_function_record record;
  std::memcpy(&record, event.payload.data, sizeof record);
  return record;
}

// Kernel functions as ftrace writes them: "name", "name [module]" or an address.
class FunctionNames {
 public:
  explicit FunctionNames(Registry& registry) : symbolizer_(registry) {}
  // Valid until the next call.
  std::string_view of(const phost_frame& frame);

 private:
  Symbolizer symbolizer_;
  std::vector<std::string> names_;  // by site
};

class FunctionCommand : public Command {
 public:
  explicit FunctionCommand(Registry& registry) : registry_(registry) {}

 protected:
  // The target, -T, -m and -o.
  void define_common(Options& options);
  // -N, -G, -g and --graph-opts. `other` gets the words of that list which are about display.
  void define_graph(Options& options, const std::function<bool(const std::string&)>& other);

  // Runs the tracer into the sink that `view` makes.
  int trace(const Words& words, const std::function<std::unique_ptr<Sink>(BufferedOutput&)>& view);

  Registry& registry_;
  phost_function_request request_ = sized<phost_function_request>();
  Words only_;
  Words never_;
  Words graph_only_;
  Words graph_never_;

 private:
  Target target_;
  uint64_t buffer_bytes_ = 0;
  std::string output_;
};

}  // namespace phost
