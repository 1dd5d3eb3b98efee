// The files in which a runtime names the code that it generates.
#pragma once

#include <phost/plugin.h>

#include <phost/cxx/descriptor.hpp>

#include "locator.hpp"

namespace phost::elf {

enum class Listing : uint8_t { perf_map, jitdump };

// Opens one for an anonymous object, or returns nothing. Anyone can create a file in /tmp, so one
// that is found by name must be no link, and must belong to root, phost's user or the process's.
Descriptor open_listing(const phost_host& host, const Locator& locator, const phost_object& object,
                        Listing kind);

// Where the build-id cache keeps a listing that a later run could not reach or would not believe.
std::string cached_listing_path(const Locator& locator, const phost_object& object, Listing kind);

}  // namespace phost::elf
