// SystemTap's statically defined tracing (SDT) markers.
#pragma once

#include "subjects/image.hpp"

namespace phost::probe {

// The addresses are link addresses.
struct Marker {
  std::string provider;
  std::string name;
  uint64_t address;
  uint64_t semaphore;    // a counter that tells the program to reach the marker, or 0
  std::string operands;  // such as "8@%rdi -4@12(%rsp)"
};

std::vector<Marker> read_markers(const elf::File& file);

// The kernel raises a semaphore in the first writable mapping of its page. lld lets two segments
// share a page of the file, and while a program starts, that can be the wrong one.
bool is_shadowed(const elf::File& file, uint64_t semaphore);

// arg1, arg2 and so on. The image outlives them.
std::vector<Variable> marker_variables(Image& image, const Marker& marker);

}  // namespace phost::probe
