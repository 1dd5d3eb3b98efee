#include "events/private_event.hpp"

#include <fmt/core.h>
#include <sys/random.h>

#include <procfs/kernel_file.hpp>

namespace phost::probe {
namespace {

constexpr std::string_view prefix = "phost_run_";
constexpr size_t digits = 15;

std::string group_numbered(uint64_t number) {
  return fmt::format("{}{:0{}x}", prefix, number, digits);
}

uint64_t number_of(std::string_view group) {
  return procfs::leading_number<uint64_t>(group.substr(prefix.size()), 16);
}

bool lock(const EventFile& file, uint64_t number) {
  const flock byte = {
      .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(number), .l_len = 1};
  return ::fcntl(file.fd(), F_OFD_SETLK, &byte) == 0;
}

}  // namespace

PrivateEvent::PrivateEvent(const Context& context, Event event)
    : file_(event.in_kernel), name_(event.name) {
  uint64_t number = 0;
  const bool drawn = ::getrandom(&number, sizeof number, 0) == sizeof number;
  number >>= 64 - 4 * digits;
  if (!drawn || !lock(file_, number)) {
    throw os_error("cannot claim a name in tracefs");
  }
  event.group = group_ = group_numbered(number);
  for (const std::string& refusal : file_.add(event)) {
    context.note(refusal);
  }
}

PrivateEvent::~PrivateEvent() {
  constexpr int patience_ms = 20'000;
  static_cast<void>(file_.remove(group_, name_, patience_ms));
}

bool PrivateEvent::is_private(std::string_view group) {
  return group.starts_with(prefix) && group == group_numbered(number_of(group));
}

void PrivateEvent::sweep() try {
  for (const bool of_kernel : {false, true}) {
    for (const KeptProbe& probe : EventFile::list(of_kernel)) {
      if (is_private(probe.group)) {
        if (const EventFile file(of_kernel); lock(file, number_of(probe.group))) {
          static_cast<void>(file.remove(probe.group, probe.name));
        }
      }
    }
  }
} catch (const Error&) {
  // This user may only read tracefs.
}

}  // namespace phost::probe
