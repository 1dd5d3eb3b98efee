#include "generated_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "regular_file.hpp"

namespace phost::elf {
namespace {

struct Place {
  std::string path;
  int root_fd = -1;
};

int32_t own_pid(const phost_object& object) {
  return object.namespace_pid != 0 ? object.namespace_pid : object.pid;
}

std::vector<Place> places_of_map(const Locator& locator, const phost_object& object) {
  const std::string name = fmt::format("/perf-{}.map", own_pid(object));
  std::vector<Place> places = {object.fd >= 0
                                   ? Place{name, object.fd}
                                   : Place{locator.symfs() + "/tmp" + name, object.root_fd}};
  if (object.root_fd >= 0 || own_pid(object) != object.pid) {
    // Tools outside a container copy its map out under the pid that they see.
    places.push_back({fmt::format("{}/tmp/perf-{}.map", locator.symfs(), object.pid)});
  }
  return places;
}

}  // namespace

Descriptor open_listing(const phost_host& host, const Locator& locator, const phost_object& object,
                        Listing kind) {
  std::vector<Place> places;
  if (kind == Listing::perf_map) {
    places = places_of_map(locator, object);
  } else if (object.jitdump == nullptr) {
    return {};
  } else if (object.jitdump->fd >= 0) {
    return Descriptor(fcntl(object.jitdump->fd, F_DUPFD_CLOEXEC, 0));
  } else {
    places = {{locator.symfs() + object.jitdump->path, object.jitdump->root_fd}};
  }
  if ((object.flags & PHOST_OBJECT_LIVE) == 0) {
    // Outside its namespace, a file named after a process's own pid may well be another's.
    places.insert(own_pid(object) != object.pid ? places.begin() : places.end(),
                  {cached_listing_path(locator, object, kind)});
  }

  std::string refusal;
  for (const Place& place : places) {
    Descriptor file = open_regular(place.path, place.root_fd, O_NOFOLLOW);
    struct stat status{};
    if (!file || fstat(file.get(), &status) != 0) {
      continue;
    }
    if (status.st_uid == 0 || status.st_uid == object.uid || status.st_uid == geteuid()) {
      return file;
    }
    refusal = fmt::format(
        "{} is ignored, because user {} owns it and could have made it up; chown it to use it",
        place.path, status.st_uid);
  }
  if (!refusal.empty()) {
    host.note(&host, refusal.c_str());
  }
  return {};
}

std::string cached_listing_path(const Locator& locator, const phost_object& object, Listing kind) {
  return fmt::format("{}/jit/{}-{}.{}", locator.cache(), object.pid, own_pid(object),
                     kind == Listing::perf_map ? "map" : "dump");
}

}  // namespace phost::elf
