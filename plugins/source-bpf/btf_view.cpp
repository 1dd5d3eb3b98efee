#include "btf_view.hpp"

#include <sys/stat.h>

#include <cstring>
#include <phost/cxx/reader.hpp>
#include <procfs/kernel_file.hpp>

namespace phost::bpf {
namespace {

// What follows a type, by the kernel's Documentation/bpf/btf.rst.
size_t trailer_size(const btf_type* type) {
  switch (btf_kind(type)) {
    case BTF_KIND_INT:
    case BTF_KIND_VAR:
    case BTF_KIND_DECL_TAG:
      return sizeof(uint32_t);
    case BTF_KIND_ARRAY:
      return sizeof(struct btf_array);
    case BTF_KIND_STRUCT:
    case BTF_KIND_UNION:
    case BTF_KIND_DATASEC:
    case BTF_KIND_ENUM64:
      return size_t{btf_vlen(type)} * 3 * sizeof(uint32_t);
    case BTF_KIND_ENUM:
    case BTF_KIND_FUNC_PROTO:
      return size_t{btf_vlen(type)} * 2 * sizeof(uint32_t);
    default:
      if (btf_kind(type) > BTF_KIND_ENUM64) {
        throw Error(PHOST_UNSUPPORTED, "this kernel's BTF has a new kind of type",
                    "upgrade phost, or use --plugin source-ptrace");
      }
      return 0;
  }
}

}  // namespace

BtfView::BtfView(const char* path) {
  std::string_view bytes;
  try {
    const Descriptor file(open(path, O_RDONLY | O_CLOEXEC));
    struct stat status{};
    fstat(file.get(), &status);
    mapped_ = MemoryMap(status.st_size, PROT_READ, MAP_PRIVATE, file.get());
    bytes = as_text({mapped_.data(), mapped_.size()});
  } catch (const Error&) {  // before Linux 6.16
    bytes = copy_ = procfs::read_file(path).value_or("");
  }
  const auto* header = reinterpret_cast<const btf_header*>(bytes.data());
  if (bytes.size() < sizeof *header || header->magic != BTF_MAGIC) {
    throw Error(PHOST_UNSUPPORTED, std::string("cannot read ") + path,
                "use --plugin source-ptrace");
  }
  names_ = bytes.substr(header->hdr_len + header->str_off, header->str_len);
  std::string_view rest = bytes.substr(header->hdr_len + header->type_off, header->type_len);
  types_.reserve(rest.size() / sizeof(btf_type));
  while (!rest.empty()) {
    types_.push_back(reinterpret_cast<const btf_type*>(rest.data()));
    rest = rest.substr(sizeof(btf_type) + trailer_size(types_.back()));
  }
}

uint32_t BtfView::offset_of(std::string_view name) const {
  const std::string wanted = std::string(1, '\0').append(name) + '\0';
  const void* found = memmem(names_.data(), names_.size(), wanted.data(), wanted.size());
  return found != nullptr ? static_cast<const char*>(found) + 1 - names_.data() : 0;
}

}  // namespace phost::bpf
