#include "trace_writer.hpp"

#include <phost/cxx/export.hpp>
#include <ranges>
#include <utility>

namespace phost::exports::perfetto {
namespace {

using protozero::pbf_builder;

// Perfetto takes an id of 0 for none. From 128 on, the ids of the first 16,256 names are equally
// long when written.
uint64_t iid(NameId name) { return uint64_t{name} + 128; }

template <class Message>
void add_text(pbf_builder<Message>& message, Message field, std::string_view text) {
  message.add_string(field, text.data(), text.size());
}

}  // namespace

void TraceWriter::add_packet(const auto& fill) {
  packet_.clear();
  {
    pbf_builder<Trace> trace(packet_);
    pbf_builder<Packet> packet(trace, Trace::packet);
    packet.add_uint32(Packet::sequence_id, 1);
    fill(packet);
  }
  repeat_packet();
}

void TraceWriter::repeat_packet() {
  constexpr size_t piece = 64 << 10;
  pending_ += packet_;
  if (pending_.size() >= piece) {
    flush();
  }
}

void TraceWriter::add_descriptor(TrackId track, const auto& fill) {
  add_packet([&](pbf_builder<Packet>& packet) {
    pbf_builder<Descriptor> descriptor(packet, Packet::track_descriptor);
    descriptor.add_uint64(Descriptor::uuid, track);
    fill(descriptor);
  });
}

void TraceWriter::add_event(Point point, EventType type, const auto& fill) {
  add_packet([&](pbf_builder<Packet>& packet) {
    packet.add_uint64(Packet::timestamp, point.time_ns);
    if (type != slice_end) {
      packet.add_uint32(Packet::sequence_flags, needs_state);
    }
    pbf_builder<Event> event(packet, Packet::track_event);
    event.add_enum(Event::type, type);
    event.add_uint64(Event::track_uuid, point.track);
    fill(event);
  });
}

TraceWriter::TraceWriter(phost_export_output& output) : output_(output) {
  add_packet([&](pbf_builder<Packet>& packet) {
    packet.add_uint32(Packet::sequence_flags, state_cleared);
    pbf_builder<Config> config(packet, Packet::trace_config);
    config.add_string(Config::unique_session_name, output.title);
  });
}

void TraceWriter::describe_process(TrackId track, int32_t pid, std::string_view name) {
  add_descriptor(track, [&](pbf_builder<Descriptor>& descriptor) {
    pbf_builder<Process> process(descriptor, Descriptor::process);
    process.add_int32(Process::pid, pid);
    add_text(process, Process::name, name);
  });
}

void TraceWriter::describe_thread(TrackId track, const phost_export_thread& thread) {
  add_descriptor(track, [&](pbf_builder<Descriptor>& descriptor) {
    pbf_builder<Thread> message(descriptor, Descriptor::thread);
    message.add_int32(Thread::pid, thread.pid);
    message.add_int32(Thread::tid, thread.tid);
    message.add_string(Thread::name, thread.comm);
  });
}

void TraceWriter::describe_track(TrackId track, TrackId parent, std::string_view name) {
  add_descriptor(track, [&](pbf_builder<Descriptor>& descriptor) {
    add_text(descriptor, Descriptor::name, name);
    if (parent != 0) {
      descriptor.add_uint64(Descriptor::parent_uuid, parent);
    }
  });
}

// Slices and stacks look their names up in different tables.
void TraceWriter::define_name(NameId id, std::string_view name) {
  add_packet([&](pbf_builder<Packet>& packet) {
    pbf_builder<InternedData> data(packet, Packet::interned_data);
    for (const auto table : {InternedData::event_name, InternedData::annotation_string}) {
      pbf_builder<Interned> entry(data, table);
      entry.add_uint64(Interned::iid, iid(id));
      add_text(entry, Interned::text, name);
    }
  });
}

// Nearly all of a timeline is these packets, which differ only in the id that they end with.
void TraceWriter::begin_slices(Point point, std::span<const NameId> outermost_first) {
  int id_length = 0;
  for (const NameId name : outermost_first) {
    const int length = protozero::length_of_varint(iid(name));
    if (std::exchange(id_length, length) == length) {
      protozero::add_varint_to_buffer(&packet_[packet_.size() - length], iid(name));
      repeat_packet();
    } else {
      add_event(point, slice_begin,
                [&](pbf_builder<Event>& event) { event.add_uint64(Event::name_iid, iid(name)); });
    }
  }
}

void TraceWriter::end_slices(Point point, size_t count) {
  if (count != 0) {
    add_event(point, slice_end, [](pbf_builder<Event>&) {});
  }
  for (; count > 1; --count) {
    repeat_packet();
  }
}

void TraceWriter::add_single(Point point, const Single& single) {
  const bool lasts = single.duration_ns != 0;
  add_event(point, lasts ? slice_begin : instant, [&](pbf_builder<Event>& event) {
    add_text(event, Event::name, single.name);
    if (!single.details.empty()) {
      pbf_builder<Annotation> details(event, Event::annotation);
      details.add_string(Annotation::name, "details");
      add_text(details, Annotation::string_value, single.details);
    }
    if (!single.stack.empty()) {
      pbf_builder<Annotation> stack(event, Event::annotation);
      stack.add_string(Annotation::name, "stack");
      for (const NameId name : std::views::reverse(single.stack)) {
        pbf_builder<Annotation>(stack, Annotation::array_value)
            .add_uint64(Annotation::string_value_iid, iid(name));
      }
    }
  });
  end_slices({point.track, point.time_ns + single.duration_ns}, lasts ? 1 : 0);
}

void TraceWriter::add_count(Point point, std::string_view name, uint64_t count) {
  add_event(point, instant, [&](pbf_builder<Event>& event) {
    add_text(event, Event::name, name);
    pbf_builder<Annotation> annotation(event, Event::annotation);
    annotation.add_string(Annotation::name, "count");
    annotation.add_uint64(Annotation::uint_value, count);
  });
}

void TraceWriter::flush() {
  write(output_, pending_);
  pending_.clear();
}

}  // namespace phost::exports::perfetto
