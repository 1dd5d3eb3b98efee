#include "commands/record/recording_output.hpp"
#include "commands/trace/trace_request.hpp"

namespace phost {
namespace {

class TraceRecord : public Command {
 public:
  explicit TraceRecord(Registry& registry) : registry_(registry), request_(registry) {}

  void define(Options& options) override {
    request_.define(options, registry_);
    output_.define(options);
  }

  int run(const Words& words) override {
    Catalogs catalogs(registry_, request_.decoding);
    request_.events.settle(catalogs, native_abi(registry_), false);
    output_.prepare(request_.target, words);
    const LiveRequest live = request_.live();
    Pipeline pipeline(registry_, request_.stacks, request_.target, live);
    RecordingSink recording = output_.open(registry_, pipeline, live.feeds, false);
    const int status = pipeline.run(recording);
    output_.summarize(recording);
    return status;
  }

 private:
  Registry& registry_;
  TraceRequest request_;
  RecordingOutput output_;
};

const bool registered = register_command<TraceRecord>(
    "trace record", "[OPTIONS] [--] [WORKLOAD ARGS...]", "Keep a trace in a file, for 'trace -i'");

}  // namespace
}  // namespace phost
