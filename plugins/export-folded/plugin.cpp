// Folded stacks: "comm;outermost;...;innermost weight" on each line.
#include <algorithm>
#include <map>
#include <phost/cxx/export.hpp>
#include <string>

#include "export-kit/function_tree.hpp"

namespace phost::exports {
namespace {

class Folded {
 public:
  explicit Folded(phost_export_output& output) : output_(output) {}

  void add(const phost_export_event& event) {
    if (!is_measurement(event)) {
      return;
    }
    FunctionTree::NodeId& base = bases_[{event.type->id, event.thread->id}];
    if (base == FunctionTree::root) {
      base = tree_.label(tree_.label(FunctionTree::root, event.type->name), event.thread->comm);
    }
    slot(weights_, tree_.follow(base, *event.stack)) += event.weight;
  }

  void finish() {
    // The format has no escapes, so a separator inside a name has to become something else.
    std::vector<std::string> names;
    for (const FunctionTree::Function& function : tree_.functions()) {
      std::ranges::replace(names.emplace_back(function.name), ';', ':');
    }
    // Weights of different types must not be added up, so each type gets a root of its own.
    const bool one_type =
        bases_.empty() || bases_.begin()->first.first == bases_.rbegin()->first.first;
    std::string line;
    for (FunctionTree::NodeId node = 0; node < weights_.size(); ++node) {
      if (weights_[node] == 0) {
        continue;
      }
      const auto path = tree_.path(node);
      line.clear();
      for (const auto function : std::span(path).subspan(one_type ? 1 : 0)) {
        line.append(names[function]) += ';';
      }
      line.back() = ' ';
      write(output_, line.append(std::to_string(weights_[node])) += '\n');
    }
  }

 private:
  phost_export_output& output_;
  FunctionTree tree_{FunctionTree::Identity::name};
  std::map<std::pair<uint32_t, uint32_t>, FunctionTree::NodeId> bases_;  // by type and thread
  std::vector<uint64_t> weights_;                                        // by node
};

constexpr phost_export table = export_table<Folded>("folded");
constexpr phost_interface provides[] = {{PHOST_EXPORT_ID, "folded", &table}, {}};

}  // namespace
}  // namespace phost::exports

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "export-folded",
    .version = PHOST_VERSION,
    .summary = "folded stacks, the input of most flame-graph tools",
    .provides = phost::exports::provides,
};
