#include "frame_list.hpp"

namespace phost::unwind {

// It is at the start of the page that the kernel calls "[uprobes]".
bool FrameList::is_trampoline(uint64_t address) const {
  constexpr uint64_t smallest_page = 4096;
  if (address == 0 || address % smallest_page != 0) {
    return false;
  }
  if (const phost_mapping* mapping = find_mapping(*job_.space, address)) {
    return mapping->object->path == std::string_view("[uprobes]");
  }
  return replaced_returns_ < job_.sample->replaced_return_count;
}

Place FrameList::behind_trampoline(uint64_t address) {
  const phost_stack_sample& sample = *job_.sample;
  if (replaced_returns_ == sample.replaced_return_count) {
    return locate(address, false);
  }
  return locate(sample.replaced_returns[replaced_returns_++] & job_.abi->frames->address_mask,
                true);
}

}  // namespace phost::unwind
