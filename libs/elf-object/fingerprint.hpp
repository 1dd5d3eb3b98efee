// What stands for the build-id of a file that has none, as upstream's GCC links them by default.
#pragma once

#include "file.hpp"

namespace phost::elf {

// 24 bits of a checksum of the code, above 24 of one of the symbols and lines. Never 0.
uint64_t fingerprint(const File& file);

// Whether two fingerprints are of the same code, which is so for a file and its stripped copy.
constexpr bool same_code(uint64_t one, uint64_t other) { return one >> 24 == other >> 24; }

// A build-id that is made of a fingerprint. Empty for 0.
phost_build_id stand_in(uint64_t fingerprint);

// The name of a build in the build-id cache: its build-id, or else its stand-in.
phost_build_id identity(const File& file);
phost_build_id identity(const phost_object& object);

// Continues a CRC-32 over a part of the file, or as much of it as can be read.
uint32_t checksum(const File& file, uint64_t offset, uint64_t size, uint32_t so_far = 0);

}  // namespace phost::elf
