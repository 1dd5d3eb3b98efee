#include "target/output_readers.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <string>

namespace phost {
namespace {

constexpr std::string_view terminal_prefix = "/dev/pts/";

// One descriptor of one process. Both ends of a pipe or a pseudo-terminal have the same channel.
struct End {
  int32_t pid = 0;
  int fd = 0;
  std::string channel;
  bool reads = false;
};

std::string channel_of(const std::string& link) {
  std::error_code closed;
  return std::filesystem::read_symlink(link, closed);
}

End describe(const char* link) {
  End end{.channel = channel_of(link)};
  std::sscanf(link, "/proc/%d/fd/%d", &end.pid, &end.fd);
  const bool is_terminal = end.channel.starts_with(terminal_prefix);
  if (end.channel.starts_with("/dev/") && !end.channel.ends_with("/ptmx")) {
    end.channel.resize(is_terminal ? end.channel.size() : 0);
    return end;
  }
  std::ifstream info(fmt::format("/proc/{}/fdinfo/{}", end.pid, end.fd));
  for (std::string key, value; info >> key >> value;) {
    if (key == "flags:") {
      end.reads = (std::stoul(value, nullptr, 8) & O_ACCMODE) == O_RDONLY;
    } else if (key == "tty-index:") {
      end.channel = std::string(terminal_prefix) + value;
      end.reads = true;
    }
  }
  return end;
}

std::vector<End> all_ends() {
  std::vector<End> ends;
  glob_t links{};
  glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, nullptr, &links);
  for (size_t i = 0; i < links.gl_pathc; ++i) {
    if (End end = describe(links.gl_pathv[i]); !end.channel.empty()) {
      ends.push_back(std::move(end));
    }
  }
  globfree(&links);
  return ends;
}

std::set<int32_t> find_readers(int fd) {
  const std::vector<End> ends = all_ends();
  std::set<std::string> channels{channel_of(fmt::format("/proc/self/fd/{}", fd))};
  std::set<int32_t> readers;
  for (bool grew = true; grew;) {
    grew = false;
    for (const End& end : ends) {
      if (end.reads && channels.contains(end.channel)) {
        grew |= readers.insert(end.pid).second;
      } else if (!end.reads && readers.contains(end.pid) &&
                 (end.fd == STDOUT_FILENO || end.channel.starts_with(terminal_prefix))) {
        grew |= channels.insert(end.channel).second;
      }
    }
  }
  return readers;
}

}  // namespace

std::vector<int32_t> output_readers(int fd) {
  std::set<int32_t> readers = find_readers(fd);
  // A shell holds a pipe's reading end until it has started the next command.
  if (readers.contains(getppid())) {
    usleep(100'000);
    readers = find_readers(fd);
  }
  return {readers.begin(), readers.end()};
}

}  // namespace phost
