// What the user says about stacks.
#pragma once

#include <optional>
#include <string>

#include "cli/options.hpp"

namespace phost {

class Registry;

struct StackOptions {
  // An unwinder's name, "" for the architecture's default, or "no". A named plugin counts if unset.
  std::optional<std::string> call_graph;
  uint32_t stack_bytes = 0;      // the limit on a stack copy, or 0
  uint32_t max_stack = 0;        // or 0
  bool keep_raw = false;         // pass samples on as they are, without unwinding them
  bool ip_only = false;          // give a sample only the frame of its own address
  bool locate_branches = false;  // fill in Event::branch_frames

  // --max-stack, --unwind-style and --stitch-lbr.
  void define(Options& options, Registry& registry);
  // -g and --call-graph, for a live command.
  void define_live(Options& options);
};

}  // namespace phost
