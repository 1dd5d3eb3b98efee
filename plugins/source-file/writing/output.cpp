#include "output.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>

namespace phost::file {

Output::Output(const std::string& path) : name_(path == "-" ? "standard output" : path) {
  if (path == "-") {
    fd_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
  } else {
    create(path);
  }
  if (isatty(fd_.get()) != 0) {
    throw Error(PHOST_BAD_INPUT, "will not write a recording to a terminal",
                "name a file with -o, or send the output to a pipe");
  }
}

void Output::create(const std::string& path) {
  constexpr mode_t private_mode = 0600;
  struct stat status{};
  const bool exists = lstat(path.c_str(), &status) == 0;
  const bool replaced = exists && S_ISREG(status.st_mode);
  if (replaced && (status.st_size == 0 ? unlink(path.c_str())
                                       : rename(path.c_str(), (path + ".old").c_str())) != 0) {
    throw os_error("cannot move " + path + " out of the way", errno, "name another file with -o");
  }
  // A link, a device or a FIFO is written through.
  const int flags = exists && !replaced ? O_TRUNC : O_EXCL;
  fd_ = Descriptor(
      open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | flags, private_mode));
  if (!fd_ || fstat(fd_.get(), &status) != 0) {
    throw os_error("cannot create " + path, errno, "name another file with -o");
  }
  seekable_ = S_ISREG(status.st_mode);
  if (seekable_ && flags == O_TRUNC && fchmod(fd_.get(), private_mode) != 0) {
    throw os_error("cannot make " + path + " private", errno, "name another file with -o");
  }
}

void Output::append(std::string_view bytes) {
  if (const int number = write_all(fd_.get(), bytes); number != 0) {
    throw os_error(
        "cannot write " + name_, number,
        seekable_ ? "what was written so far can be read; -z makes recordings smaller" : "");
  }
  size_ += bytes.size();
}

void Output::overwrite(uint64_t offset, std::string_view bytes) {
  if (pwrite(fd_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) < 0) {
    throw os_error("cannot write " + name_);
  }
}

}  // namespace phost::file
