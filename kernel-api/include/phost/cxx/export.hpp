// Implementing phost.export/1 with a class.
#pragma once

#include <phost/export.h>

#include <phost/cxx/numbering.hpp>
#include <phost/cxx/plugin.hpp>
#include <span>
#include <string_view>

namespace phost {

inline void write(phost_export_output& output, std::string_view bytes) {
  output.write(&output, bytes.data(), bytes.size());
}

inline std::span<const phost_export_frame> frames_of(const phost_export_site& site) {
  return {site.frames, site.frame_count};
}

// Whether an event has a type, a thread and a stack.
inline bool is_measurement(const phost_export_event& event) {
  return event.kind >= PHOST_EXPORT_SAMPLE && event.kind <= PHOST_EXPORT_WAIT;
}

// Exporter is constructed from the output, and has `add(event)` and `finish()`.
template <class Exporter>
constexpr phost_export export_table(const char* extension, uint32_t needs = 0) {
  phost_export table{.size = sizeof table, .needs = needs, .extension = extension};
  table.open = [](const phost_host*, phost_export_output* output, void** instance,
                  phost_error* error) {
    return guard(error, [&] { *instance = new Exporter(*output); });
  };
  table.add = [](void* instance, const phost_export_event* const* events, uint64_t count,
                 phost_error* error) {
    return guard(error, [&] {
      for (const phost_export_event* event : std::span(events, count)) {
        static_cast<Exporter*>(instance)->add(*event);
      }
    });
  };
  table.finish = [](void* instance, phost_error* error) {
    return guard(error, [&] { static_cast<Exporter*>(instance)->finish(); });
  };
  table.close = close_instance<Exporter>;
  return table;
}

}  // namespace phost
