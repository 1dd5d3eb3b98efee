// Function calls in the layouts of the kernel's own trace file.
#pragma once

#include "commands/ftrace/function_command.hpp"

namespace phost {

struct FunctionLineOptions {
  bool graph = false;
  bool state = false;  // a column for interrupts and preemption; a graph adds times and threads
  bool tail = false;   // each closing brace names its function
};

std::unique_ptr<Sink> make_function_lines(Registry& registry, BufferedOutput& out,
                                          const FunctionLineOptions& options);

}  // namespace phost
