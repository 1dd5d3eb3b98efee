// Writing the records that are no samples.
#pragma once

#include <phost/draft/event.h>

#include "format/byte_writer.hpp"
#include "stored_events.hpp"

namespace phost::file {

// The trailer of a sample or of a carried event, while it is being put together.
class Trailer {
 public:
  // Starts again, with no parts.
  void reset(uint32_t audit_arch);
  void set_stack_end(uint32_t end) { end_ = end; }
  void add_flag(uint8_t flag) { flags_ |= flag; }
  // Adds nothing if both are empty.
  void add(extension::Part kind, Bytes bytes, Bytes more = {});
  template <class Element>
  void add(extension::Part kind, const Element* elements, size_t count) {
    add(kind, {reinterpret_cast<const uint8_t*>(elements), count * sizeof(Element)});
  }

  [[nodiscard]] size_t size() const { return 8 + parts_.size(); }
  // Hands over the parts, for the carriers that go ahead of the record.
  std::string spill();
  void write(ByteWriter& out) const;

 private:
  ByteWriter parts_;
  uint32_t audit_arch_ = 0;
  uint8_t end_ = 0;
  uint8_t flags_ = 0;
};

class SideRecords {
 public:
  SideRecords(ByteWriter& out, const StoredEvent& owner) : out_(out), owner_(owner) {}

  void mapping(const phost_event& event, const phost_mapped& mapped);
  void comm(const phost_event& event, bool exec);
  void task(const phost_event& event);  // a FORK or a GONE
  void lost(const phost_event& event);
  void context_switch(const phost_event& event);
  // An event of a kind that perf.data has no record for.
  void carried(const phost_event& event, Trailer& trailer);
  // Writes a trailer's parts ahead of its record, if it would not fit in `room` bytes.
  void spill_if_over(size_t room, const phost_event& event, Trailer& trailer);

 private:
  size_t begin_carrier(const phost_event& event, uint32_t kind);
  void end(size_t start, const phost_event& event);

  ByteWriter& out_;
  const StoredEvent& owner_;
};

}  // namespace phost::file
