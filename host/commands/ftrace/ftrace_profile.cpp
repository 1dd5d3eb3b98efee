#include <unordered_map>

#include "cli/values.hpp"
#include "commands/ftrace/durations.hpp"
#include "commands/ftrace/function_command.hpp"

namespace phost {
namespace {

enum class Order : uint8_t { total, average, maximum, count, name };

class ProfileTable : public Sink {
 public:
  ProfileTable(Registry& registry, BufferedOutput& out, Order order)
      : names_(registry), out_(out), order_(order) {}

  bool consume(const Event& event) override {
    if (event.kind == PHOST_EVENT_SAMPLE) {
      const phost_frame& frame = event.frames.front();
      Durations*& row = by_address_[frame.address];
      if (row == nullptr) {
        row = &by_name_[std::string(names_.of(frame))];
      }
      row->add(function_record(event).duration_ns);
    }
    return true;
  }

  void finish() override {
    std::vector<std::pair<std::string_view, Durations>> rows(by_name_.begin(), by_name_.end());
    std::ranges::stable_sort(rows, std::greater(), [this](const auto& row) {
      const Durations& calls = row.second;
      const uint64_t keys[] = {calls.total_ns, calls.average_ns(), calls.max_ns, calls.count, 0};
      return keys[static_cast<size_t>(order_)];
    });
    out_.put("# Total (us)   Avg (us)   Max (us)      Count   Function\n");
    for (const auto& [name, calls] : rows) {
      out_.put_fixed(calls.total_ns, 3, 12);
      for (const uint64_t nanoseconds : {calls.average_ns(), calls.max_ns}) {
        out_.put(' ');
        out_.put_fixed(nanoseconds, 3, 10);
      }
      out_.put(' ');
      out_.put_padded(calls.count, 10);
      out_.put("   ");
      out_.put(name);
      out_.put('\n');
    }
    out_.flush();
  }

 private:
  FunctionNames names_;
  BufferedOutput& out_;
  Order order_;
  std::map<std::string, Durations> by_name_;
  std::unordered_map<uint64_t, Durations*> by_address_;
};

class FtraceProfile : public FunctionCommand {
 public:
  using FunctionCommand::FunctionCommand;

  void define(Options& options) override {
    define_common(options);
    define_graph(options, nullptr);
    options.value(
        {'s', "sort"}, "KEY", "total, avg, max, count or name", [this](const std::string& text) {
          order_ = static_cast<Order>(parse_choice(text, {"total", "avg", "max", "count", "name"}));
        });
  }

  int run(const Words& words) override {
    request_.flags |= PHOST_FUNCTIONS_GRAPH | PHOST_FUNCTIONS_DURATIONS_ONLY;
    return trace(words, [this](BufferedOutput& out) {
      return std::make_unique<ProfileTable>(registry_, out, order_);
    });
  }

 private:
  Order order_ = Order::total;
};

const bool registered = register_command<FtraceProfile>(
    "ftrace profile", "[OPTIONS] [--] [WORKLOAD ARGS...]", "Time each function of the kernel");

}  // namespace
}  // namespace phost
