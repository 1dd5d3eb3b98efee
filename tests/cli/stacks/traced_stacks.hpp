// The stacks that phost reports, as lines of function names.
#pragma once

#include "support/shell.hpp"

namespace phost::test {

// Compiles a file of programs/ so that each of its functions has a frame.
void compile(const Scratch& scratch, const std::string& compiler, const std::string& source,
             const std::string& output = "program");

// Runs a command that leaves JSON lines in the file `out`. Each stack becomes a line such as
// "getppid mark ?main _start: complete", with no inlined or kernel frames. '?' marks a guessed
// frame, and "mark*3" a recursion. Frames of the C library and the loader are "libc" and "ld",
// since their names depend on its version and its debug files.
std::vector<std::string> stacks_of(const Scratch& scratch, const std::string& command);

// The stack of each getppid call of a workload, after checking that both engines agree on it.
std::vector<std::string> traced_stacks(const Scratch& scratch, const std::string& workload);

bool can_trace();

}  // namespace phost::test
