#include "running_kernel.hpp"

#include <elf.h>

#include <algorithm>
#include <phost/cxx/reader.hpp>
#include <procfs/kernel_file.hpp>

#include "build_id.hpp"

namespace phost::elf {

std::string module_name(std::string_view path) {
  std::string name(path);
  if (name.starts_with(kernel_path)) {
    return {};
  }
  name.erase(0, name.rfind('/') + 1);
  if (const size_t suffix = name.find(".ko"); suffix != std::string::npos) {
    name = "[" + name.substr(0, suffix) + "]";
  }
  std::ranges::replace(name, '-', '_');
  return name.starts_with('[') ? name : "";
}

phost_build_id running_build_id(std::string_view path) {
  const std::string module = module_name(path);
  const std::string source = module.empty() ? "/sys/kernel/notes"
                                            : "/sys/module/" + module.substr(1, module.size() - 2) +
                                                  "/notes/.note.gnu.build-id";
  const std::string content = procfs::read_file(source).value_or("");
  for (Reader notes(as_bytes(content)); notes.remaining() > 0;) {
    const uint64_t name_size = notes.u32();
    const uint64_t size = notes.u32();
    const uint32_t type = notes.u32();
    const std::string_view name = notes.padded_text((name_size + 3) / 4 * 4);
    const Bytes value = notes.take((size + 3) / 4 * 4);
    if (notes.ok() && type == NT_GNU_BUILD_ID && name == ELF_NOTE_GNU) {
      return make_build_id(value.first(size));
    }
  }
  return {};
}

}  // namespace phost::elf
