#include "plugins/trust.hpp"

#include <fmt/core.h>
#include <linux/capability.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <phost/cxx/error.hpp>

namespace phost {
namespace {

using Path = std::filesystem::path;

struct stat status_of(const Path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    throw os_error("cannot examine " + path.string());
  }
  return status;
}

class Executable {
 public:
  // Checks a file or folder, and each folder above it that does not also lead to the executable.
  void require_no_other_writer(const Path& path) const {
    require_no_other_writer(path, false);
    for (Path above = path.parent_path(); !lies_below(above); above = above.parent_path()) {
      require_no_other_writer(above, above != path.parent_path());
    }
  }

 private:
  [[nodiscard]] bool lies_below(const Path& folder) const {
    return std::ranges::mismatch(folder, path_).in1 == folder.end();
  }

  // A group that can replace the executable gains nothing from writing its plugins.
  [[nodiscard]] bool is_writable_by(gid_t group) const {
    return std::ranges::any_of(std::array{file_, folder_}, [&](const auto& status) {
      return (status.st_mode & S_IWGRP) != 0 && status.st_gid == group;
    });
  }

  // In a sticky folder such as /tmp, others can add entries but not replace one.
  void require_no_other_writer(const Path& part, bool may_be_shared) const {
    const struct stat status = status_of(part);
    const mode_t others = S_IWOTH | (is_writable_by(status.st_gid) ? 0 : S_IWGRP);
    const bool shared = may_be_shared && (status.st_mode & S_ISVTX) != 0;
    if ((status.st_uid != 0 && status.st_uid != file_.st_uid) ||
        ((status.st_mode & others) != 0 && !shared)) {
      throw Error(PHOST_NOT_PERMITTED, "another user can write " + part.string(),
                  fmt::format("run 'chown root {0}' and 'chmod go-w {0}'", part.string()));
    }
  }

  Path path_ = std::filesystem::read_symlink("/proc/self/exe");
  struct stat file_ = status_of("/proc/self/exe");
  struct stat folder_ = status_of(path_.parent_path());
};

}  // namespace

bool privileged() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3]{};
  syscall(SYS_capget, &header, sets);
  return geteuid() == 0 || getauxval(AT_SECURE) != 0 ||
         (sets[0].permitted | sets[1].permitted) != 0;
}

std::string require_trusted(const std::string& path) {
  status_of(path);
  const Path named = std::filesystem::absolute(path);
  const Path real = std::filesystem::canonical(named);
  const Executable executable;
  executable.require_no_other_writer(real);
  if (named != real) {
    executable.require_no_other_writer(named);
  }
  return real;
}

}  // namespace phost
