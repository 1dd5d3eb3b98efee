#include "export-kit/function_tree.hpp"

#include <algorithm>
#include <phost/cxx/export.hpp>

namespace phost::exports {

FunctionTree::FunctionTree(Identity identity) : identity_(identity) { intern({.name = "all"}); }

FunctionTree::NodeId FunctionTree::label(NodeId parent, std::string_view name) {
  return nodes_.extend(parent, intern({.name = name}));
}

FunctionTree::NodeId FunctionTree::follow(NodeId base, const phost_export_stack& stack) {
  NodeId node = base;
  for (const phost_export_stack* part = &stack; part != nullptr; part = part->caller) {
    if (const Followed known = slot(stacks_, part->id); known.end != root && known.base == base) {
      node = known.end;
      break;
    }
    unfollowed_.push_back(part);
  }
  for (; !unfollowed_.empty(); unfollowed_.pop_back()) {
    for (const FunctionId function : functions_at(*unfollowed_.back()->site)) {
      node = nodes_.extend(node, function);
    }
    stacks_[unfollowed_.back()->id] = {base, node};
  }
  return node;
}

std::vector<FunctionTree::FunctionId> FunctionTree::path(NodeId node) const {
  std::vector<FunctionId> functions;
  for (; node != root; node = nodes_.parent(node)) {
    functions.push_back(nodes_.last_step(node));
  }
  std::ranges::reverse(functions);
  return functions;
}

FunctionTree::FunctionId FunctionTree::intern(const Function& function) {
  return functions_(identity_ == Identity::name ? Function{.name = function.name} : function);
}

const std::vector<FunctionTree::FunctionId>& FunctionTree::functions_at(
    const phost_export_site& site) {
  std::vector<FunctionId>& functions = slot(sites_, site.id);
  if (functions.empty()) {
    const Kind outer = (site.flags & PHOST_SITE_KERNEL) != 0 ? Kind::kernel : Kind::user;
    for (const phost_export_frame& frame : frames_of(site)) {
      functions.push_back(
          intern({frame.function, site.object, frame.inlined != 0 ? Kind::inlined : outer}));
    }
    std::ranges::reverse(functions);
  }
  return functions;
}

}  // namespace phost::exports
