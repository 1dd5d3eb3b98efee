#include "pipeline/stack_options.hpp"

#include "cli/values.hpp"
#include "plugins/registry.hpp"

namespace phost {

void StackOptions::define(Options& options, Registry& registry) {
  options.number({0, "max-stack"}, "cut stacks after N frames, not counting inlined ones",
                 max_stack);
  options.value({0, "unwind-style"}, "ENGINE", "the DWARF unwinder's engine: libdw or libunwind",
                [&registry](const std::string& engine) { registry.set("unwind.style", engine); });
  options.action({0, "stitch-lbr"}, "lengthen LBR stacks from the thread's earlier ones",
                 [&registry](bool on) { registry.set("unwind.stitch-lbr", on ? "1" : "0"); });
}

void StackOptions::define_live(Options& options) {
  options.action({'g', "stacks"}, "take stacks with the architecture's default unwinder",
                 [this](bool on) { call_graph = on ? call_graph.value_or("") : "no"; });
  options.value({0, "call-graph"}, "MODE[,BYTES]",
                "take stacks with this unwinder, such as dwarf; BYTES limits the stack copy",
                [this](const std::string& text) {
                  const size_t comma = text.find(',');
                  call_graph = text.substr(0, comma);
                  if (comma != std::string::npos) {
                    // As in perf, the number after fp is a depth.
                    (call_graph == "fp" ? max_stack : stack_bytes) =
                        static_cast<uint32_t>(parse_number(text.substr(comma + 1), UINT32_MAX));
                  }
                });
}

}  // namespace phost
