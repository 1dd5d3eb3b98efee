#include "build_id_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "elf-object/build_id.hpp"
#include "elf-object/regular_file.hpp"
#include "procfs/kernel_file.hpp"
#include "procfs/mappings.hpp"

namespace phost::file {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t largest_copy = uint64_t{4} << 30;

Descriptor create_private(const fs::path& path) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) {
    throw os_error("cannot create " + path.string());
  }
  return file;
}

void write_or_throw(const Descriptor& file, std::string_view bytes) {
  if (const int number = write_all(file.get(), bytes); number != 0) {
    throw os_error("cannot write a copy", number);
  }
}

// `read` fills a buffer from an offset, or returns false.
void copy_bytes(uint64_t size, const auto& read, const fs::path& to) {
  if (size > largest_copy) {
    throw Error(PHOST_BAD_INPUT, "it is larger than 4 GiB");
  }
  const Descriptor copy = create_private(to);
  std::vector<uint8_t> buffer(1uz << 18);
  for (uint64_t offset = 0; offset < size; offset += buffer.size()) {
    const std::span part(buffer.data(), std::min<uint64_t>(buffer.size(), size - offset));
    if (!read(offset, part)) {
      throw Error(PHOST_FAILED, "it shrank while it was copied");
    }
    write_or_throw(copy, as_text(part));
  }
}

// A link would keep a set-user-id program usable after its package has replaced it.
bool link_file(const elf::File& file, const fs::path& to) {
  struct stat status{};
  return fstat(file.fd(), &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID)) == 0 &&
         linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", file.fd()).c_str(), AT_FDCWD, to.c_str(),
                AT_SYMLINK_FOLLOW) == 0;
}

bool is_at_its_path(const elf::File& file) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.fd(), &opened) == 0 && stat(file.path().c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

std::optional<phost_build_id> from_hex(std::string_view hex) {
  std::vector<uint8_t> bytes;
  for (size_t i = 0; i + 1 < hex.size(); i += 2) {
    bytes.push_back(procfs::leading_number<uint8_t>(hex.substr(i, 2), 16));
  }
  const phost_build_id id = elf::make_build_id(bytes);
  return elf::to_hex(id) == hex ? std::optional(id) : std::nullopt;
}

template <class Attempt>
void noting_failure(const phost_host& host, Attempt attempt) {
  try {
    attempt();
  } catch (const Error& failure) {
    host.note(&host, failure.what());
  }
}

}  // namespace

fs::path BuildIdCache::link_of(const phost_build_id& id) const {
  return root_.string() + elf::build_id_link(id);
}

// A traced process chooses the path, and a memfd's can hold "..".
fs::path BuildIdCache::folder_of(std::string_view path, const phost_build_id& id) const {
  return (fs::path("/") / path).lexically_normal().relative_path() / elf::to_hex(id);
}

// Under `sudo -E`, another user could steer root's writes with links in their own cache.
void BuildIdCache::require_own_root() const {
  mkdir(root_.c_str(), 0700);
  struct stat status{};
  if (lstat(root_.c_str(), &status) != 0) {
    throw os_error("cannot make " + root_.string());
  }
  if (status.st_uid != geteuid()) {
    throw Error(PHOST_NOT_PERMITTED, root_.string() + " belongs to another user");
  }
}

template <class Fill>
void BuildIdCache::store(std::string_view path, const phost_build_id& id, const char* name,
                         Fill fill) const {
  const fs::path link = link_of(id);
  const fs::path folder = folder_of(path, id);
  const fs::path draft = root_ / fmt::format(".draft-{}", getpid());
  std::error_code ignored;
  if (fs::exists(link / name, ignored)) {
    return;
  }
  try {
    require_own_root();
    fs::remove(draft);
    if (fill(draft)) {
      fs::create_directories(root_ / folder);
      fs::rename(draft, root_ / folder / name);
      fs::create_directories(link.parent_path());
      fs::remove(link);
      fs::create_directory_symlink("../.." / folder, link, ignored);  // another run may be first
    }
  } catch (const std::exception& failure) {
    fs::remove(draft, ignored);
    throw Error(PHOST_FAILED,
                fmt::format("cannot add {} to the build-id cache: {}", path, failure.what()));
  }
}

void BuildIdCache::add(const elf::File& file, const phost_build_id& id, bool always) const {
  const char* name = file.path() == "[vdso]" ? "vdso" : "elf";
  store(file.path(), id, name, [&](const fs::path& draft) {
    if (link_file(file, draft)) {
      return true;
    }
    if (!always && is_at_its_path(file)) {
      return false;
    }
    copy_bytes(
        file.size(), [&](uint64_t at, std::span<uint8_t> part) { return file.read(at, part); },
        draft);
    return true;
  });
}

void BuildIdCache::keep(const elf::File& file, const phost_build_id& id,
                        const phost_host& host) const {
  noting_failure(host, [&] { add(file, id, false); });
}

void BuildIdCache::keep_kernel_symbols(const phost_build_id& id, const phost_host& host) const {
  const auto copy_symbols = [](const fs::path& draft) {
    // A user who may not see the addresses gets zeros.
    if (procfs::kernel_mappings().empty()) {
      return false;
    }
    write_or_throw(create_private(draft), procfs::read_file("/proc/kallsyms").value_or(""));
    return true;
  };
  noting_failure(host, [&] { store(kernel_name, id, "kallsyms", copy_symbols); });
}

void BuildIdCache::keep_listing(const Descriptor& file, const fs::path& to,
                                const phost_host& host) const try {
  require_own_root();
  mkdir(to.parent_path().c_str(), 0700);
  unlink(to.c_str());
  struct stat status{};
  fstat(file.get(), &status);
  const auto read = [&](uint64_t at, std::span<uint8_t> part) {
    return elf::read_at(file.get(), at, part.data(), part.size());
  };
  copy_bytes(status.st_size, read, to);
} catch (const Error& failure) {
  host.note(&host, failure.what());
}

bool BuildIdCache::has(const phost_build_id& id) const {
  std::error_code ignored;
  return fs::exists(link_of(id), ignored);
}

std::vector<BuildIdEntry> BuildIdCache::list() const {
  std::vector<BuildIdEntry> entries;
  const fs::path links = root_ / ".build-id";
  for (const std::string& start : procfs::list_directory(links)) {
    for (const std::string& rest : procfs::list_directory(links / start)) {
      std::error_code ignored;
      const std::string folder = fs::read_symlink(links / start / rest, ignored).parent_path();
      const std::optional<phost_build_id> id = from_hex(start + rest);
      if (id && folder.starts_with("../../")) {
        entries.push_back({folder.substr(folder.starts_with("../../[") ? 6 : 5), *id});
      }
    }
  }
  return entries;
}

void BuildIdCache::remove(const BuildIdEntry& entry) const {
  require_own_root();
  fs::remove_all(root_ / folder_of(entry.path, entry.id));
  fs::remove(link_of(entry.id));
}

}  // namespace phost::file
