#include "config/config_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <cstdlib>
#include <memory>
#include <phost/cxx/descriptor.hpp>

#include "plugins/trust.hpp"

namespace phost {
namespace {

constexpr off_t max_bytes = 1 << 20;

std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash + 1);
}

// Where the privilege comes from the executable, its user is one of those others.
void require_own(const std::string& path, const struct stat& status) {
  const bool own = status.st_uid == 0 || (status.st_uid == geteuid() && getauxval(AT_SECURE) == 0);
  const bool sticky = S_ISDIR(status.st_mode) && (status.st_mode & S_ISVTX) != 0;
  if (privileged() && (!own || (!sticky && (status.st_mode & (S_IWGRP | S_IWOTH)) != 0))) {
    throw Error(PHOST_NOT_PERMITTED, "another user can write " + path,
                "with privilege, phost takes only root's files; 'sudo -H' selects root's own");
  }
}

// Whoever can write the folder can make the name a link to any file.
void require_own_name(const std::string& path) {
  struct stat status{};
  if (stat(folder_of(path).c_str(), &status) == 0) {
    require_own(folder_of(path), status);
  }
  if (lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode)) {
    status.st_mode = 0;
    require_own(path, status);
  }
}

}  // namespace

std::string read_config_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  struct stat status{};
  if (!file && (errno == ENOENT || errno == ENOTDIR || lstat(path.c_str(), &status) != 0)) {
    return "";
  }
  if (!file || fstat(file.get(), &status) != 0) {
    throw os_error("cannot open it", errno, "make it readable, or remove it");
  }
  if (S_ISCHR(status.st_mode) && path == "/dev/null") {
    return "";
  }
  require_own(path, status);
  require_own_name(path);
  if (!S_ISREG(status.st_mode) || status.st_size > max_bytes) {
    throw Error(PHOST_BAD_INPUT, "it is not a regular file of at most 1 MiB", "remove it");
  }
  std::string text(status.st_size, '\0');
  const ssize_t length = read(file.get(), text.data(), text.size());
  if (length < 0) {
    throw os_error("cannot read it");
  }
  text.resize(length);
  return text;
}

void write_config_file(const std::string& path, const std::string& text) {
  require_own_name(path);
  const std::unique_ptr<char, void (*)(void*)> linked(realpath(path.c_str(), nullptr), std::free);
  const std::string target = linked ? linked.get() : path;
  struct stat old{};
  const bool exists = stat(target.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    throw Error(PHOST_BAD_INPUT, "it is not a regular file");
  }
  std::string draft = target + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) {
    throw os_error("cannot write in " + folder_of(target), errno,
                   "only root can change the system's settings");
  }
  if (write_all(file.get(), text) != 0 ||
      fchmod(file.get(), exists ? old.st_mode & 0777 : 0644) != 0 || fsync(file.get()) != 0 ||
      rename(draft.c_str(), target.c_str()) != 0) {
    const int problem = errno;
    unlink(draft.c_str());
    throw os_error("cannot write it", problem);
  }
}

}  // namespace phost
