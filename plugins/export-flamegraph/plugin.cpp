// A flame graph as one HTML file: the page, with the profile inside it as JSON. page/profile.js
// describes the data.
#include <fmt/compile.h>
#include <phost/stack.h>

#include <numeric>
#include <phost/cxx/export.hpp>
#include <string>

#include "export-kit/function_tree.hpp"
#include "json_string.hpp"
#include "time_cells.hpp"

namespace phost::exports {
namespace {

constexpr std::string_view page =
#include "page.inc"
    ;
constexpr std::string_view placeholder = "PROFILE_AS_JSON";
constexpr size_t placeholder_at = page.find(placeholder);
static_assert(placeholder_at != std::string_view::npos);

class FlameGraph {
 public:
  // Two builds have different paths, commands and inlining, so a comparison goes by names alone.
  explicit FlameGraph(phost_export_output& output)
      : output_(output),
        compares_((output.flags & PHOST_EXPORT_COMPARISON) != 0),
        tree_(compares_ ? FunctionTree::Identity::name
                        : FunctionTree::Identity::name_object_and_kind) {}

  void add(const phost_export_event& event) {
    if (event.kind == PHOST_EXPORT_LOST) {
      lost_ += event.weight;
    } else if (event.kind == PHOST_EXPORT_BASELINE) {
      baseline_.add({0, types_(event.type), 0, tree_.follow(FunctionTree::root, *event.stack), 1,
                     event.weight});
    }
    if (!is_measurement(event)) {
      return;
    }
    const uint32_t thread = threads_(event.thread);
    FunctionTree::NodeId& base = slot(bases_, thread);
    if (base == FunctionTree::root && !compares_) {
      base = tree_.label(FunctionTree::root, event.thread->comm);
    }
    cells_.add({event.time_ns, types_(event.type), thread, tree_.follow(base, *event.stack), 1,
                event.weight});
    if (event.stack_end > PHOST_STACK_COMPLETE && event.stack_end != PHOST_STACK_UNVERIFIED) {
      ++incomplete_;
    }
  }

  void finish() {
    const auto& cells = cells_.merged();
    write(output_, page.substr(0, placeholder_at));
    write(output_, fmt::format(R"({{"title":{},"slotNs":{},"lost":{},"incomplete":{})",
                               json_string(output_.title), cells_.slot_ns(), lost_, incomplete_));
    write_array("types", types_.keys(), [](const phost_export_type* type) {
      return fmt::format(R"({{"name":{},"isTime":{}}})", json_string(type->name),
                         type->unit == PHOST_UNIT_NANOSECONDS);
    });
    write_array("threads", threads_.keys(), [](const phost_export_thread* thread) {
      return fmt::format(R"({{"comm":{},"tid":{}}})", json_string(thread->comm), thread->tid);
    });
    Numbering<std::string_view> objects;
    write_array("functions", tree_.functions(), [&](const FunctionTree::Function& function) {
      return fmt::format("[{},{},{}]", json_string(function.name), objects(function.object),
                         static_cast<int>(function.kind));
    });
    write_array("objects", objects.keys(), json_string);
    const PathTree& nodes = tree_.nodes();
    std::vector<FunctionTree::NodeId> ids(nodes.size());
    std::iota(ids.begin(), ids.end(), 0);
    write_array("nodes", ids, [&](FunctionTree::NodeId node) {
      return fmt::format(FMT_COMPILE("{},{}"), node - nodes.parent(node), nodes.last_step(node));
    });
    uint64_t previous_ns = cells.empty() ? 0 : cells.front().time_ns;
    write_array("cells", cells, [&](const TimeCells::Cell& cell) {
      const uint64_t step = cell.time_ns - std::exchange(previous_ns, cell.time_ns);
      return fmt::format(FMT_COMPILE("{},{},{},{},{},{}"), step / cells_.slot_ns(), cell.type,
                         cell.thread, cell.node, cell.count, cell.weight);
    });
    if (compares_) {
      write_array("baseline", baseline_.merged(), [](const TimeCells::Cell& cell) {
        return fmt::format("[{},{},{}]", cell.type, cell.node, cell.weight);
      });
    }
    write(output_, "}");
    write(output_, page.substr(placeholder_at + placeholder.size()));
  }

 private:
  template <class Item, class Render>
  void write_array(std::string_view key, const std::vector<Item>& items, Render render) {
    write(output_, fmt::format(",\n\"{}\":[", key));
    std::string_view separator;
    for (const Item& item : items) {
      write(output_, std::exchange(separator, ","));
      write(output_, render(item));
    }
    write(output_, "]");
  }

  phost_export_output& output_;
  bool compares_;
  FunctionTree tree_;
  Numbering<const phost_export_type*> types_;
  Numbering<const phost_export_thread*> threads_;
  std::vector<FunctionTree::NodeId> bases_;  // by the number of the thread
  TimeCells cells_;
  TimeCells baseline_;
  uint64_t lost_ = 0;
  uint64_t incomplete_ = 0;
};

constexpr phost_export table = export_table<FlameGraph>("html");
constexpr phost_interface provides[] = {{PHOST_EXPORT_ID, "flamegraph", &table}, {}};

}  // namespace
}  // namespace phost::exports

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "export-flamegraph",
    .version = PHOST_VERSION,
    .summary = "a flame graph in one HTML file, with zoom, search and a time range",
    .provides = phost::exports::provides,
};
