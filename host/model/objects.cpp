#include "model/objects.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <fstream>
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

int64_t modified_ns(const Descriptor& file) {
  struct stat status {};
  fstat(file.get(), &status);
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

// The traced process controls the path, and merely opening a device or a FIFO has effects.
Descriptor open_regular(const std::string& path, uint64_t inode) {
  const Descriptor place(open(path.c_str(), O_PATH | O_CLOEXEC));
  struct stat status {};
  if (!place || fstat(place.get(), &status) != 0 || !S_ISREG(status.st_mode) ||
      (inode != 0 && status.st_ino != inode)) {
    return {};
  }
  return Descriptor(
      open(fmt::format("/proc/self/fd/{}", place.get()).c_str(), O_RDONLY | O_CLOEXEC));
}

Descriptor open_mapped(int32_t pid, const phost_mapped& mapped, const std::string& path) {
  for (const std::string& candidate : {fmt::format("/proc/{}/map_files/{:x}-{:x}", pid,
                                                   mapped.start, mapped.start + mapped.length),
                                       fmt::format("/proc/{}/root{}", pid, path), path}) {
    if (Descriptor file = open_regular(candidate, mapped.inode)) {
      return file;
    }
  }
  return {};
}

// phost has no 32-bit vdso of its own to read in place of a process's.
Descriptor copy_vdso(int32_t pid, const phost_mapped& mapped) {
  constexpr uint64_t largest = 1 << 20;
  const Descriptor memory(open(fmt::format("/proc/{}/mem", pid).c_str(), O_RDONLY | O_CLOEXEC));
  std::string image(std::min(mapped.length, largest), '\0');
  Descriptor copy(memfd_create("vdso", MFD_CLOEXEC));
  const bool copied = pread(memory.get(), image.data(), image.size(),
                            static_cast<off_t>(mapped.start)) == std::ssize(image) &&
                      image.starts_with("\177ELF") && write_all(copy.get(), image) == 0;
  return copied ? std::move(copy) : Descriptor();
}

// Empty if it is phost's own.
Descriptor open_root(int32_t pid) {
  Descriptor root(open(fmt::format("/proc/{}/root", pid).c_str(), O_PATH | O_CLOEXEC));
  struct statx theirs {};
  struct statx ours {};
  statx(root.get(), "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &theirs);
  statx(AT_FDCWD, "/", 0, STATX_INO | STATX_MNT_ID, &ours);
  const bool same = theirs.stx_ino == ours.stx_ino && theirs.stx_mnt_id == ours.stx_mnt_id;
  return same ? Descriptor() : std::move(root);
}

int32_t innermost_pid(int32_t pid) {
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("NSpid:")) {
      return std::stoi(line.substr(line.rfind('\t')));
    }
  }
  return pid;
}

}  // namespace

bool Objects::is_generated(std::string_view path) {
  return path.empty() || path == "//anon" || path == "[heap]" || path.starts_with("[stack") ||
         path.starts_with("[anon") || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path.starts_with("/SYSV");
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
  const Object*& known =
      by_identity_[fmt::format("{} {} {} {} {}", mapped.device, mapped.inode, is_low_vdso,
                               as_text({mapped.build_id.bytes, mapped.build_id.length}), path)];

  const bool opens = live_ && (kind == PHOST_OBJECT_FILE || is_low_vdso);
  if (known != nullptr &&
      (!opens || (known->file && modified_ns(known->file) == known->modified_ns))) {
    return known;
  }
  Descriptor file;
  if (opens) {
    file = is_low_vdso ? copy_vdso(event.pid, mapped) : open_mapped(event.pid, mapped, path);
  }
  if (known != nullptr && !file) {
    return known;
  }
  Object& object = add(kind, path);
  object.build_id = mapped.build_id;
  if (kind == PHOST_OBJECT_KERNEL) {
    // In place of an offset, the kernel's own mapping holds the address of the symbol in its name.
    object.load_address = path.starts_with("[kernel.kallsyms]") ? mapped.offset : mapped.start;
  }
  if (opens) {
    object.modified_ns = modified_ns(file);
    object.file = std::move(file);
    object.root = open_root(event.pid);
    object.fd = object.file.get();
    object.root_fd = object.root.get();
  }
  known = &object;
  return known;
}

const phost_object* Objects::generated(int32_t pid, int32_t namespace_pid,
                                       const phost_object* jitdump) {
  if (namespace_pid == 0) {
    namespace_pid = live_ ? innermost_pid(pid) : pid;
  }
  Object& object = add(PHOST_OBJECT_ANONYMOUS, fmt::format("/tmp/perf-{}.map", namespace_pid));
  object.pid = pid;
  object.namespace_pid = namespace_pid;
  object.jitdump = jitdump;
  if (live_) {
    object.root = open_root(pid);
    object.root_fd = object.root.get();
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
  object.index = static_cast<uint32_t>(objects_.size() - 1);
  object.kind = kind;
  object.flags = live_ ? PHOST_OBJECT_LIVE : 0;
  object.name = std::move(path);
  object.path = object.name.c_str();
  object.fd = -1;
  object.root_fd = -1;
  return object;
}

}  // namespace phost
