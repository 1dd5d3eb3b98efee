// A tracepoint's payload as the kernel's own trace shows it.
#pragma once

#include <phost/emitter.h>

#include "pipeline/event.hpp"
#include "text/escape.hpp"

namespace phost {

// Escaped. Nothing for a sample of a type without a print format.
inline void put_payload_text(TextBuffer& out, const Event& event) {
  struct Collector : phost_emitter {
    TextBuffer* text;
  } collector{{.size = sizeof(phost_emitter)}, &out};
  collector.bytes = [](phost_emitter* self, const void* data, uint64_t length, uint32_t) {
    put_printable(*static_cast<Collector*>(self)->text, {static_cast<const char*>(data), length});
  };
  if (const phost_event_type* type = event.as<phost_sample>().type; type->print_text != nullptr) {
    type->print_text(type, event.payload, &collector);
  }
}

}  // namespace phost
