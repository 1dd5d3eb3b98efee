// Writes the packets of a Perfetto trace. They may come in any order of time, as Perfetto sorts.
#pragma once

#include <phost/export.h>

#include <protozero/pbf_builder.hpp>
#include <span>
#include <string>
#include <string_view>

#include "trace_fields.hpp"

namespace phost::exports::perfetto {

using TrackId = uint64_t;  // from 1
using NameId = uint32_t;   // from 0

// A place on a track.
struct Point {
  TrackId track;
  uint64_t time_ns;
};

// An event that stands alone, with what a click on it shows.
struct Single {
  std::string_view name;
  std::string_view details;
  std::span<const NameId> stack;  // outermost first
  uint64_t duration_ns;           // 0 for an instant
};

class TraceWriter {
 public:
  explicit TraceWriter(phost_export_output& output);

  void describe_process(TrackId track, int32_t pid, std::string_view name);
  // Again whenever it is renamed.
  void describe_thread(TrackId track, const phost_export_thread& thread);
  // With a parent of 0, the track belongs to no thread.
  void describe_track(TrackId track, TrackId parent, std::string_view name);
  void define_name(NameId id, std::string_view name);

  void begin_slices(Point point, std::span<const NameId> outermost_first);
  void end_slices(Point point, size_t count);
  void add_single(Point point, const Single& single);
  void add_count(Point point, std::string_view name, uint64_t count);
  void flush();

 private:
  // Each calls `fill` with a builder of the message.
  void add_packet(const auto& fill);
  void add_descriptor(TrackId track, const auto& fill);
  void add_event(Point point, EventType type, const auto& fill);

  void repeat_packet();

  phost_export_output& output_;
  std::string packet_;   // the latest
  std::string pending_;  // yet to be written
};

}  // namespace phost::exports::perfetto
