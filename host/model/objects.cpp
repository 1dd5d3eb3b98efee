#include "model/objects.hpp"

#include <fmt/core.h>

#include <atomic>
#include <phost/cxx/plugin.hpp>
#include <phost/cxx/reader.hpp>

namespace phost {
namespace {

uint32_t kind_of(const phost_event& event, std::string_view path) {
  if (event.pid == -1) {
    return PHOST_OBJECT_KERNEL;
  }
  if (path == "[vdso]") {
    return PHOST_OBJECT_VDSO;
  }
  return path.starts_with('[') ? PHOST_OBJECT_SPECIAL : PHOST_OBJECT_FILE;
}

}  // namespace

bool Objects::is_generated(std::string_view path) {
  return path.empty() || path == "//anon" || path == "[heap]" || path.starts_with("[stack") ||
         path.starts_with("[anon") || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path.starts_with("/SYSV") ||
         path.starts_with("/memfd:doublemapper");  // .NET's
}

bool Objects::is_jitdump(std::string_view path) {
  return path.ends_with(".dump") && path.substr(path.rfind('/') + 1).starts_with("jit-");
}

const phost_object* Objects::mapped(const phost_event& event) {
  const auto& mapped = *static_cast<const phost_mapped*>(event.detail);
  const std::string path(as_text(as_span(event.payload)));
  const uint32_t kind = kind_of(event, path);
  // The 32-bit and 64-bit vdsos share a name, and differ in where they are mapped.
  const bool is_low_vdso = kind == PHOST_OBJECT_VDSO && mapped.start <= UINT32_MAX;
  const Object*& known = by_identity_[fmt::format(
      "{} {} {} {} {} {}", mapped.device, mapped.inode, mapped.fingerprint, is_low_vdso,
      as_text({mapped.build_id.bytes, mapped.build_id.length}), path)];

  if (live_ && kind == PHOST_OBJECT_VDSO) {
    files_.root_of(event.pid);  // each exec maps one, so every container in use becomes known
  }
  // phost's own vdso stands for one of its own kind, but another kind exists only in memory.
  const bool opens = live_ && (kind == PHOST_OBJECT_FILE || is_low_vdso);
  if (known != nullptr &&
      (!opens || (known->file && modified_ns(known->file) == known->modified_ns))) {
    return known;
  }
  Descriptor file;
  if (opens) {
    file = is_low_vdso ? copy_vdso(event) : files_.open_mapped(event, path, is_jitdump(path));
  }
  if (known != nullptr && !known->file && !file) {
    return known;
  }
  Object& object = add(kind, path);
  object.build_id = mapped.build_id;
  object.fingerprint = mapped.fingerprint;
  if (kind == PHOST_OBJECT_KERNEL) {
    // In place of an offset, the kernel's own mapping holds the address of the symbol in its name.
    object.load_address = path.starts_with("[kernel.kallsyms]") ? mapped.offset : mapped.start;
  }
  if (opens) {
    object.modified_ns = modified_ns(file);
    object.file = std::move(file);
    object.fd = object.file.get();
    object.root_fd = files_.root_of(event.pid);
  }
  known = &object;
  return known;
}

const phost_object* Objects::generated(int32_t pid, int32_t namespace_pid,
                                       const phost_object* jitdump) {
  const Identity identity = live_ ? identity_of(pid) : Identity{pid, 0};
  if (namespace_pid == 0) {
    namespace_pid = identity.namespace_pid;
  }
  Object& object = add(PHOST_OBJECT_ANONYMOUS, fmt::format("/tmp/perf-{}.map", namespace_pid));
  object.pid = pid;
  object.namespace_pid = namespace_pid;
  object.jitdump = jitdump;
  object.uid = identity.uid;
  object.root_fd = live_ ? files_.root_of(pid) : -1;
  if (object.root_fd >= 0) {
    object.fd = files_.temporary_folder_of(object.root_fd);
  }
  return &object;
}

const phost_object* Objects::kernel() {
  if (kernel_ == nullptr) {
    kernel_ = &add(PHOST_OBJECT_KERNEL, "[kernel.kallsyms]");
  }
  return kernel_;
}

Objects::Object& Objects::add(uint32_t kind, std::string path) {
  Object& object = objects_.emplace_back(Object{sized<phost_object>()});
  // One plugin instance can meet the objects of several recordings.
  static std::atomic<uint32_t> count = 0;
  object.index = count++;
  object.kind = kind;
  object.flags = live_ ? PHOST_OBJECT_LIVE : 0;
  object.name = std::move(path);
  object.path = object.name.c_str();
  object.fd = -1;
  object.root_fd = -1;
  return object;
}

}  // namespace phost
