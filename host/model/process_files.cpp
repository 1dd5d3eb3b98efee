#include "model/process_files.hpp"

#include <elf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include <algorithm>
#include <fstream>
#include <phost/cxx/source.hpp>

namespace phost {
namespace {

int64_t nanoseconds(const auto& time) {
  return time.tv_sec * int64_t{1'000'000'000} + time.tv_nsec;
}

struct statx status_of(int fd, const char* path = "") {
  struct statx status{};
  statx(fd, path, AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME | STATX_MNT_ID, &status);
  return status;
}

// These two tell stat of another device than the one that a mapping names.
bool hides_device(const Descriptor& file) {
  struct statfs system{};
  fstatfs(file.get(), &system);
  const auto type = static_cast<uint32_t>(system.f_type);
  return type == OVERLAYFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC;
}

// A file can be overwritten in place, and a new one often gets the inode of one just deleted.
bool is_newer(const struct statx& file, const phost_event& event) {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  const int64_t then = nanoseconds(now) - static_cast<int64_t>(monotonic_ns() - event.time_ns);
  return event.time_ns != 0 && nanoseconds(file.stx_ctime) > then &&
         std::max(nanoseconds(file.stx_mtime), nanoseconds(file.stx_btime)) > then;
}

// Holding any other file, such as the memfd of a JIT compiler, would only keep its space in use.
bool is_elf(const Descriptor& file) {
  char magic[SELFMAG] = {};
  return status_of(file.get()).stx_size >= SELFMAG && pread(file.get(), magic, SELFMAG, 0) > 0 &&
         std::string_view(magic, SELFMAG) == ELFMAG;
}

}  // namespace

// What is opened here stays open, and must leave enough for debug files, the queue and the output.
bool ProcessFiles::can_spare(const Descriptor& file) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const bool can = static_cast<rlim_t>(file.get()) < limit.rlim_cur - limit.rlim_cur / 8;
  ran_short_ = ran_short_ || !can;
  return can;
}

int ProcessFiles::root_of(int32_t pid) {
  Descriptor folder(open(fmt::format("/proc/{}/root", pid).c_str(), O_PATH | O_CLOEXEC));
  const struct statx theirs = status_of(folder.get());
  const struct statx ours = status_of(AT_FDCWD, "/");
  if (!folder || (theirs.stx_ino == ours.stx_ino && theirs.stx_mnt_id == ours.stx_mnt_id)) {
    return -1;
  }
  return keep(std::move(folder), roots_);
}

int ProcessFiles::temporary_folder_of(int root_fd) {
  Descriptor folder(openat(root_fd, "tmp", O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  return folder ? keep(std::move(folder), temporary_folders_) : -1;
}

int ProcessFiles::keep(Descriptor folder, std::deque<Folder>& kept) {
  const struct statx status = status_of(folder.get());
  const auto known = std::ranges::find_if(kept, [&](const Folder& each) {
    return each.mount == status.stx_mnt_id && each.inode == status.stx_ino;
  });
  if (known != kept.end()) {
    std::rotate(kept.begin(), known, known + 1);
  } else if (can_spare(folder)) {
    kept.push_front({std::move(folder), status.stx_mnt_id, status.stx_ino});
  } else {
    return -1;
  }
  return kept.front().handle.get();
}

Descriptor ProcessFiles::open_mapped(const phost_event& event, const std::string& path,
                                     bool grows) {
  const auto& mapped = *static_cast<const phost_mapped*>(event.detail);
  // The traced process controls the path, and merely opening a device or a FIFO has effects.
  const auto open_if_same = [&](const std::string& candidate, bool own_view, bool may_be_newer) {
    const Descriptor place(open(candidate.c_str(), O_PATH | O_CLOEXEC));
    const struct statx status = status_of(place.get());
    const bool same_inode =
        status.stx_ino == mapped.inode &&
        (own_view || makedev(status.stx_dev_major, status.stx_dev_minor) == mapped.device ||
         hides_device(place));
    if (!S_ISREG(status.stx_mode) || (mapped.inode != 0 && !same_inode) ||
        (!may_be_newer && is_newer(status, event))) {
      return Descriptor();
    }
    // Without O_NONBLOCK, whoever holds a lease on the file could stall the trace.
    return Descriptor(open(fmt::format("/proc/self/fd/{}", place.get()).c_str(),
                           O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  };

  Descriptor file = open_if_same(fmt::format("/proc/{}/map_files/{:x}-{:x}", event.pid,
                                             mapped.start, mapped.start + mapped.length),
                                 true, grows);
  // map_files takes privilege, and knows a mapping only while its bounds are unchanged.
  for (const std::string& view : {"root" + path, std::string("exe")}) {
    if (!file && (mapped.inode != 0 || view != "exe")) {
      file = open_if_same(fmt::format("/proc/{}/{}", event.pid, view), true, grows);
    }
  }
  if (!file) {
    file = open_if_same(path, false, grows);
  }
  // A process that has gone may have left its container's other processes behind.
  constexpr size_t roots_tried = 32;
  for (size_t i = 0; !file && i < std::min(roots_.size(), roots_tried); ++i) {
    file =
        open_if_same(fmt::format("/proc/self/fd/{}{}", roots_[i].handle.get(), path), false, grows);
  }
  return file && (grows || is_elf(file)) && can_spare(file) ? std::move(file) : Descriptor();
}

Descriptor copy_vdso(const phost_event& event) {
  constexpr uint64_t largest = 1 << 20;
  const auto& mapped = *static_cast<const phost_mapped*>(event.detail);
  const Descriptor memory(
      open(fmt::format("/proc/{}/mem", event.pid).c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes(std::min(mapped.length, largest), '\0');
  if (pread(memory.get(), bytes.data(), bytes.size(), static_cast<off_t>(mapped.start)) !=
          std::ssize(bytes) ||
      !bytes.starts_with("\177ELF")) {
    return {};
  }
  Descriptor copy(memfd_create("vdso", MFD_CLOEXEC));
  return write_all(copy.get(), bytes) == 0 ? std::move(copy) : Descriptor();
}

Identity identity_of(int32_t pid) {
  Identity identity{pid, 0};
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  for (std::string line; std::getline(status, line);) {
    // The last fields are the user that owns new files, and the pid in the innermost namespace.
    if (line.starts_with("Uid:")) {
      identity.uid = std::stoul(line.substr(line.rfind('\t')));
    } else if (line.starts_with("NSpid:")) {
      identity.namespace_pid = std::stoi(line.substr(line.rfind('\t')));
    }
  }
  return identity;
}

int64_t modified_ns(const Descriptor& file) { return nanoseconds(status_of(file.get()).stx_mtime); }

}  // namespace phost
