// Events whose samples a BPF program takes, in place of a ring.
#pragma once

#include <phost/draft/target.h>

#include "events/event_type.hpp"

namespace phost::perf {

void attach_program(const EventType& type, const phost_target& target, int program,
                    uint64_t cookie);
void detach_program(const EventType& type);

}  // namespace phost::perf
