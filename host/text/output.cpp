#include "text/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>

namespace phost {
namespace {

Descriptor create_private(const std::string& path, bool append) {
  const auto failure = [&] {
    return os_error("cannot create " + path, errno, "choose a file that you can write");
  };
  Descriptor file(open(path.c_str(),
                       O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (append ? O_APPEND : 0), 0600));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) {
    throw failure();
  }
  // A file that was there before may be one that others can read.
  if (S_ISREG(status.st_mode) &&
      (((status.st_mode & 077) != 0 && fchmod(file.get(), 0600) != 0) ||
       (!append && status.st_size != 0 && ftruncate(file.get(), 0) != 0))) {
    throw failure();
  }
  return file;
}

}  // namespace

Output::Output(const std::string& path, int otherwise, bool append) {
  if (path.empty() || path == "-") {
    fd_ = path.empty() ? otherwise : STDOUT_FILENO;
    name_ = fd_ == STDERR_FILENO   ? "standard error"
            : fd_ == STDOUT_FILENO ? "standard output"
                                   : "descriptor " + std::to_string(fd_);
  } else {
    file_ = create_private(path, append);
    fd_ = file_.get();
    name_ = path;
  }
}

void Output::write(std::string_view bytes) const {
  if (const int problem = write_all(fd_, bytes); problem != 0) {
    throw os_error("cannot write to " + name_, problem,
                   problem == EPIPE ? "" : "free some space, or write elsewhere with -o");
  }
}

bool Output::is_terminal() const { return isatty(fd_) != 0; }

bool Output::wants_colour() const {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return colour_.value_or(is_terminal() && (no_colour == nullptr || *no_colour == '\0') &&
                          (terminal == nullptr || std::string_view(terminal) != "dumb"));
}

void print(std::string_view text) { Output("-", STDOUT_FILENO).write(text); }

}  // namespace phost
