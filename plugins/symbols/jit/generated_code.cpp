#include "jit/generated_code.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <elf-object/regular_file.hpp>
#include <phost/cxx/source.hpp>

namespace phost::symbols {

phost_location GeneratedCode::describe(uint64_t address, uint64_t time_ns, Names& names) {
  const auto find = [&] {
    const CodeMap::Function* found = jitdump_ ? jitdump_->code().find(address, time_ns) : nullptr;
    return found != nullptr || !map_ ? found : map_->code().find(address, time_ns);
  };
  // Files that were read after the event already hold what existed at its time.
  const CodeMap::Function* function = find();
  const bool live = (object_.flags & PHOST_OBJECT_LIVE) != 0;
  if (updated_ns_ == 0 || (live && (function == nullptr || time_ns >= updated_ns_))) {
    updated_ns_ = monotonic_ns();
    update(names);
    function = find();
  }
  if (function == nullptr) {
    return {};
  }
  return {.symbol = function->name, .symbol_offset = address - function->start};
}

void GeneratedCode::update(Names& names) {
  if (!jitdump_ && object_.jitdump != nullptr) {
    open_jitdump();
  }
  if (jitdump_) {
    jitdump_->update(names);
  }
  if (!map_ || !map_->update(names)) {
    open_map();
    if (map_) {
      map_->update(names);
    }
  }
}

void GeneratedCode::open_jitdump() {
  const phost_object& dump = *object_.jitdump;
  Descriptor file = dump.fd >= 0 ? Descriptor(fcntl(dump.fd, F_DUPFD_CLOEXEC, 0))
                                 : open_trusted(symfs_ + dump.path, dump.root_fd);
  if (file) {
    jitdump_.emplace(std::move(file));
  }
}

void GeneratedCode::open_map() {
  const int32_t pid = object_.namespace_pid != 0 ? object_.namespace_pid : object_.pid;
  Descriptor file = open_trusted(fmt::format("{}/tmp/perf-{}.map", symfs_, pid), object_.root_fd);
  if (!file && object_.root_fd >= 0) {
    // Tools outside a container copy its map out under the pid that they see.
    file = open_trusted(fmt::format("/tmp/perf-{}.map", object_.pid), -1);
  }
  if (file) {
    map_.emplace(std::move(file));
  }
}

// Anyone can create a file in /tmp. A link to a file of root's must not be read out either.
Descriptor GeneratedCode::open_trusted(const std::string& path, int root_fd) const {
  Descriptor file = elf::open_regular(path, root_fd, O_NOFOLLOW);
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) {
    return {};
  }
  if (status.st_uid == 0 || status.st_uid == object_.uid || status.st_uid == geteuid()) {
    return file;
  }
  const std::string message = fmt::format(
      "{} is ignored, because user {} owns it and could have made it up; chown it to use it", path,
      status.st_uid);
  host_.note(&host_, message.c_str());
  return {};
}

}  // namespace phost::symbols
