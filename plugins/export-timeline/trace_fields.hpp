// The field numbers of Perfetto's trace.proto.
#pragma once

#include <protozero/types.hpp>

namespace phost::exports::perfetto {

using Tag = protozero::pbf_tag_type;

enum class Trace : Tag { packet = 1 };
enum class Packet : Tag {
  timestamp = 8,
  sequence_id = 10,
  track_event = 11,
  interned_data = 12,
  sequence_flags = 13,
  trace_config = 33,
  track_descriptor = 60
};
enum class Config : Tag { unique_session_name = 22 };
enum class Descriptor : Tag { uuid = 1, name = 2, process = 3, thread = 4, parent_uuid = 5 };
enum class Process : Tag { pid = 1, name = 6 };
enum class Thread : Tag { pid = 1, tid = 2, name = 5 };
enum class Event : Tag { annotation = 4, type = 9, name_iid = 10, track_uuid = 11, name = 23 };
enum class Annotation : Tag {
  uint_value = 3,
  string_value = 6,
  name = 10,
  array_value = 12,
  string_value_iid = 17
};
enum class InternedData : Tag { event_name = 2, annotation_string = 29 };
enum class Interned : Tag { iid = 1, text = 2 };

enum EventType : int32_t { slice_begin = 1, slice_end = 2, instant = 3 };
enum SequenceFlag : uint32_t { state_cleared = 1, needs_state = 2 };

}  // namespace phost::exports::perfetto
