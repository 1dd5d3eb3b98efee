// From an address to its mapping and frame.
#pragma once

#include <phost/stack.h>

#include <algorithm>

namespace phost {

inline const phost_mapping* find_mapping(const phost_address_space& space, uint64_t address) {
  const phost_mapping* end = space.mappings + space.mapping_count;
  const phost_mapping* found = std::partition_point(
      space.mappings, end, [&](const phost_mapping& mapping) { return mapping.end <= address; });
  return found != end && found->start <= address ? found : nullptr;
}

inline phost_frame frame_in(const phost_mapping* mapping, uint64_t address, uint32_t flags) {
  if (mapping == nullptr) {
    return {address, address, nullptr, flags, 0};
  }
  return {address, address - mapping->start + mapping->offset, mapping->object, flags, 0};
}

// A call can be the last instruction of a mapping, so a return address is looked up one byte back.
inline phost_frame frame_at(const phost_address_space& space, uint64_t address, uint32_t flags) {
  const uint64_t instruction = (flags & PHOST_FRAME_RETURN) != 0 ? address - 1 : address;
  return frame_in(find_mapping(space, instruction), address, flags);
}

}  // namespace phost
