// Comparing and printing build-ids.
#pragma once

#include <phost/object.h>

#include <span>
#include <string>

namespace phost::elf {

// Keeps the first 20 bytes, as the kernel's and perf's records do.
phost_build_id make_build_id(std::span<const uint8_t> bytes);

// False if either is unknown. Older recordings pad a short id with zeros, which is allowed for.
bool same_build(const phost_build_id& one, const phost_build_id& other);

std::string to_hex(const phost_build_id& id);

// "/.build-id/ab/cdef...", the name under which caches and debug folders keep a build.
std::string build_id_link(const phost_build_id& id);

}  // namespace phost::elf
