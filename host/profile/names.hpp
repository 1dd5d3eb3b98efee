// How the views of a recording name threads, objects and source lines.
#pragma once

#include <string>
#include <string_view>

#include "pipeline/event.hpp"
#include "views/symbolizer.hpp"

namespace phost {

inline std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

inline bool is_kernel(const Site& site) {
  return site.object != nullptr && site.object->kind == PHOST_OBJECT_KERNEL;
}

// The base name, or for a kernel module's file perf's "[name]".
inline std::string short_object_name(const Site& site) {
  const std::string_view name = base_name(site.object_name());
  const size_t suffix = is_kernel(site) ? name.find(".ko") : std::string_view::npos;
  return suffix == std::string_view::npos ? std::string(name)
                                          : std::string("[").append(name.substr(0, suffix)) + "]";
}

// As in perf, a thread that was never named is ":TID", and the idle task is "swapper".
inline std::string comm_of(const Event& event) {
  if (event.comm[0] != '\0') {
    return std::string(event.name());
  }
  return event.tid == 0 ? "swapper" : std::string(":").append(std::to_string(event.tid));
}

// Such as "main.c:12", or "??:0". Not yet escaped.
inline std::string source_line(const phost_location& location, bool full_path) {
  const std::string_view file = location.file != nullptr ? location.file : "??";
  return std::string(full_path ? file : base_name(file)) + ":" + std::to_string(location.line);
}

}  // namespace phost
