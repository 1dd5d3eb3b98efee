#include "fingerprint.hpp"

#include <libdeflate.h>

#include <algorithm>

namespace phost::elf {

phost_build_id stand_in(uint64_t fingerprint) {
  if (fingerprint == 0) {
    return {};
  }
  phost_build_id id{.length = 20};
  for (int i = 0; i < 6; ++i) {
    id.bytes[i] = static_cast<uint8_t>(fingerprint >> (40 - 8 * i));
  }
  return id;
}

uint64_t fingerprint(const File& file) {
  // One budget for all parts, since a file can list the same bytes as thousands of segments.
  uint64_t budget = 1 << 30;
  const auto add = [&](uint32_t& sum, uint64_t offset, uint64_t size) {
    size = std::min(size, budget);
    budget -= size;
    sum = checksum(file, offset, size, sum);
  };
  uint32_t code = 0;
  for (const GElf_Phdr& segment : file.segments()) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
      // Stripping changes the ELF header, which can be a part of the first segment.
      const uint64_t skipped =
          segment.p_offset == 0 ? std::min<uint64_t>(file.header().e_ehsize, segment.p_filesz) : 0;
      add(code, segment.p_offset + skipped, segment.p_filesz - skipped);
    }
  }
  uint32_t names = 0;
  for (const char* name : {".dynstr", ".symtab", ".strtab", ".debug_line"}) {
    if (const Section* section = file.section(name)) {
      add(names, section->header.sh_offset, section->header.sh_size);
    }
  }
  return std::max<uint64_t>(uint64_t{code >> 8} << 24 | names >> 8, 1);
}

phost_build_id identity(const File& file) {
  return file.build_id().length != 0 ? file.build_id() : stand_in(fingerprint(file));
}

phost_build_id identity(const phost_object& object) {
  return object.build_id.length != 0 ? object.build_id : stand_in(object.fingerprint);
}

uint32_t checksum(const File& file, uint64_t offset, uint64_t size, uint32_t so_far) {
  std::vector<uint8_t> buffer(std::min<uint64_t>(size, 1 << 18));
  while (size != 0) {
    const std::span part(buffer.data(), std::min<uint64_t>(size, buffer.size()));
    if (!file.read(offset, part)) {
      break;
    }
    so_far = libdeflate_crc32(so_far, part.data(), part.size());
    offset += part.size();
    size -= part.size();
  }
  return so_far;
}

}  // namespace phost::elf
