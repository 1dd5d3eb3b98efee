// The kernel's BTF, read in place.
#pragma once

#include <bpf/btf.h>

#include <phost/cxx/descriptor.hpp>
#include <span>
#include <string>
#include <vector>

namespace phost::bpf {

// libbpf reads these megabytes in small pieces and copies them twice, which would be a fifth of
// phost's start-up. They come from the kernel, and are trusted.
class BtfView {
 public:
  explicit BtfView(const char* path);

  // By id. The first, void, is null.
  [[nodiscard]] std::span<const btf_type* const> types() const { return types_; }
  [[nodiscard]] const char* name(uint32_t offset) const { return names_.data() + offset; }
  // Where a name is, or 0.
  [[nodiscard]] uint32_t offset_of(std::string_view name) const;

 private:
  MemoryMap mapped_;
  std::string copy_;
  std::string_view names_;
  std::vector<const btf_type*> types_ = {nullptr};
};

}  // namespace phost::bpf
