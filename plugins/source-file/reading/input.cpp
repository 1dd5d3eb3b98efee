#include "input.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>

#include "elf-object/regular_file.hpp"

namespace phost::file {

Input::Input(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      fd_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                      : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY)) {
  struct stat status{};
  if (!fd_ || fstat(fd_.get(), &status) != 0) {
    const int number = errno;
    throw os_error(
        "cannot open " + name_, number,
        number == ENOENT ? "make a recording with `phost record`, or name one with -i" : "");
  }
  if (S_ISDIR(status.st_mode)) {
    throw Error(PHOST_BAD_INPUT, name_ + " is a directory",
                "if `perf record --threads` made it, record again without that option");
  }
  if (isatty(fd_.get()) != 0) {
    throw Error(PHOST_BAD_INPUT, name_ + " is a terminal", "name a recording with -i");
  }
  seekable_ = S_ISREG(status.st_mode);
  size_ = status.st_size;
}

void Input::select(uint64_t start, uint64_t end) {
  position_ = start;
  end_ = end;
}

std::optional<size_t> Input::read(std::span<uint8_t> buffer, int wait_ms) {
  const size_t wanted = std::min<uint64_t>(buffer.size(), end_ - position_);
  for (;;) {
    pollfd readable{.fd = fd_.get(), .events = POLLIN};
    if (!seekable_ && poll(&readable, 1, wait_ms) <= 0) {
      if (wait_ms >= 0) {
        return std::nullopt;
      }
      continue;
    }
    const ssize_t count =
        seekable_ ? pread(fd_.get(), buffer.data(), wanted, static_cast<off_t>(position_))
                  : ::read(fd_.get(), buffer.data(), wanted);
    if (count >= 0) {
      position_ += count;
      return count;
    }
    if (errno != EINTR && errno != EAGAIN) {
      throw os_error("cannot read " + name_);
    }
  }
}

std::string Input::read_up_to(size_t count) {
  std::string bytes(count, '\0');
  std::span<uint8_t> rest(reinterpret_cast<uint8_t*>(bytes.data()), count);
  for (size_t last = 1; last != 0 && !rest.empty(); rest = rest.subspan(last)) {
    last = read(rest).value_or(0);
  }
  bytes.resize(count - rest.size());
  return bytes;
}

std::optional<std::string> Input::read_at(uint64_t offset, uint64_t count) const {
  if (offset > size_ || count > size_ - offset) {
    return std::nullopt;
  }
  std::string bytes(count, '\0');
  return elf::read_at(fd_.get(), offset, bytes.data(), count) ? std::optional(std::move(bytes))
                                                              : std::nullopt;
}

Error Input::damage(uint64_t offset, const std::string& problem) const {
  return {PHOST_BAD_INPUT,
          fmt::format("{} is cut or corrupt at offset {}: {}", name_, offset, problem),
          "copy or record it again to have all of it"};
}

void Input::note_damage(uint64_t offset, const std::string& problem) {
  if (!damage_) {
    damage_ = damage(offset, problem);
  }
}

void Input::throw_if_damaged() const {
  if (damage_) {
    throw Error(*damage_);
  }
}

}  // namespace phost::file
