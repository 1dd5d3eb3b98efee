#include "control/folder.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <phost/cxx/plugin.hpp>

#include "procfs/kernel_file.hpp"
#include "procfs/tracefs.hpp"

namespace phost::ftrace {
namespace {

Error failure(const std::string& attempt, int number) {
  const char* remedy = "";
  if (number == EACCES || number == EPERM) {
    remedy = "run as root, on a kernel that is not locked down";
  } else if (number == ENOMEM) {
    remedy = "ask for a smaller buffer with -m";
  } else if (number == EBUSY) {
    remedy = "end the program that reads trace_pipe in tracefs";
  }
  return os_error(attempt, number, remedy);
}

std::string between(const std::string& text, std::string_view before, char after) {
  const size_t start = text.find(before) + before.size();
  return text.substr(start, text.find(after, start) - start);
}

}  // namespace

Folder Folder::top(const phost_host& host) {
  const std::string given(setting(host, "ftrace.tracefs"));
  return given.empty() ? Folder(procfs::tracefs(), ".") : Folder(AT_FDCWD, given);
}

Folder::Folder(int parent, const std::string& path)
    : folder_(::openat(parent, path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (const int number = errno; !folder_) {
    throw failure("cannot open the tracefs folder " + path, number);
  }
}

Descriptor Folder::open(const std::string& file, int flags) const {
  Descriptor opened(::openat(fd(), file.c_str(), flags | O_CLOEXEC));
  if (const int number = errno; !opened) {
    throw failure(fmt::format("cannot open {} in tracefs", file), number);
  }
  return opened;
}

std::string Folder::read(const std::string& file) const {
  std::optional<std::string> text = procfs::read_file(file, fd());
  if (const int number = errno; !text) {
    throw failure(fmt::format("cannot read {} in tracefs", file), number);
  }
  return std::move(*text);
}

std::optional<std::string> Folder::get(const std::string& control) const {
  if (::faccessat(fd(), control.c_str(), F_OK, AT_EACCESS) != 0 && errno == ENOENT) {
    return std::nullopt;
  }
  std::string value = read(control);
  if (value.ends_with('\n')) {
    value.pop_back();
  }
  // "#### all functions enabled ####"
  if ((value.starts_with('#') && value.ends_with('#')) || value == "no pid") {
    return "";
  }
  if (control == "trace_clock" && value.contains('[')) {
    return between(value, "[", ']');
  }
  // A buffer that has not been used yet says "7 (expanded: 1408)".
  constexpr std::string_view expanded = "(expanded: ";
  return value.contains(expanded) ? between(value, expanded, ')') : value;
}

void Folder::set(const std::string& control, const std::string& value) const {
  // Opening with O_TRUNC is what empties a list.
  const Descriptor file = open(control, O_WRONLY | O_TRUNC);
  for (std::string_view rest = value; !rest.empty();) {
    const std::string item(procfs::take_until(rest, '\n'));
    const int number = write_all(file.get(), item + "\n");
    if (number == EINVAL && control.starts_with("set_") && !control.ends_with("_pid")) {
      throw Error(PHOST_BAD_INPUT, fmt::format("no traceable kernel function matches '{}'", item),
                  "'phost ftrace -F GLOB' lists those that can be traced");
    }
    if (number != 0) {
      throw failure(fmt::format("cannot set {} in tracefs to {}", control, item), number);
    }
  }
}

bool Folder::offers(const std::string& tracer) const {
  return (" " + get("available_tracers").value_or("") + " ").contains(" " + tracer + " ");
}

bool Folder::try_lock() const { return ::flock(fd(), LOCK_EX | LOCK_NB) == 0; }

void Folder::lock() const { TEMP_FAILURE_RETRY(::flock(fd(), LOCK_EX)); }

}  // namespace phost::ftrace
