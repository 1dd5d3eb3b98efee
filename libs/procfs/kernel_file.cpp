#include "kernel_file.hpp"

#include <dirent.h>

#include <algorithm>
#include <memory>
#include <phost/cxx/descriptor.hpp>

namespace phost::procfs {

std::optional<std::string> read_file(const std::string& path, int directory, size_t limit) {
  const Descriptor file(::openat(directory, path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    return std::nullopt;
  }
  std::string content;
  char chunk[4096];
  while (content.size() < limit) {
    const ssize_t count = ::read(file.get(), chunk, sizeof chunk);
    if (count > 0) {
      content.append(chunk, static_cast<size_t>(count));
    } else if (count == 0) {
      break;
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
  return content;
}

std::optional<std::string> read_line(const std::string& path, int directory) {
  std::optional<std::string> line = read_file(path, directory);
  if (line && line->ends_with('\n')) {
    line->pop_back();
  }
  return line;
}

std::vector<std::string> list_directory(const std::string& path, int directory) {
  Descriptor opened(::openat(directory, path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opened ? ::fdopendir(opened.get()) : nullptr,
                                                   ::closedir);
  std::vector<std::string> names;
  if (stream) {
    opened.release();
    while (const dirent* entry = ::readdir(stream.get())) {
      if (entry->d_name[0] != '.') {
        names.emplace_back(entry->d_name);
      }
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace phost::procfs
