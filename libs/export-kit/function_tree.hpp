// The tree of calls by function, in which stacks that differ only in their addresses are one path.
#pragma once

#include <phost/export.h>

#include <phost/cxx/numbering.hpp>
#include <phost/cxx/path_tree.hpp>
#include <string_view>
#include <tuple>
#include <vector>

namespace phost::exports {

class FunctionTree {
 public:
  using NodeId = PathTree::Id;
  using FunctionId = uint32_t;
  static constexpr NodeId root = PathTree::empty;

  // The flame graph's script knows these numbers.
  enum class Kind : uint8_t { label = 0, user = 1, inlined = 2, kernel = 3 };
  // What tells two functions apart.
  enum class Identity : uint8_t { name, name_object_and_kind };

  struct Function {
    std::string_view name;
    std::string_view object;
    Kind kind = Kind::label;
    bool operator<(const Function& other) const {
      return std::tie(name, object, kind) < std::tie(other.name, other.object, other.kind);
    }
  };

  explicit FunctionTree(Identity identity);

  // The child of a node that stands for a name, such as a thread's. The text must outlive the tree.
  NodeId label(NodeId parent, std::string_view name);
  // The node that a stack leads to from `base`. A stack seen before costs one array look-up.
  NodeId follow(NodeId base, const phost_export_stack& stack);

  // The functions from the root, which is left out, to a node.
  [[nodiscard]] std::vector<FunctionId> path(NodeId node) const;
  // Its steps are functions, and the root's is "all".
  [[nodiscard]] const PathTree& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<Function>& functions() const { return functions_.keys(); }

 private:
  struct Followed {
    NodeId base = root;
    NodeId end = root;  // the root if the stack has not been followed
  };

  FunctionId intern(const Function& function);
  const std::vector<FunctionId>& functions_at(const phost_export_site& site);
  Identity identity_;
  PathTree nodes_;
  Numbering<Function> functions_;
  std::vector<std::vector<FunctionId>> sites_;  // by site id; outermost first
  std::vector<Followed> stacks_;                // by stack id
  std::vector<const phost_export_stack*> unfollowed_;
};

}  // namespace phost::exports
