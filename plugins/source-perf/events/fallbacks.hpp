// Settling for what this machine and this user can sample.
#pragma once

#include <phost/draft/target.h>
#include <phost/plugin.h>

#include "event_type.hpp"

namespace phost::perf {

// 0 if phost can open a counter on itself, or else the errno.
int trial_error(const EventType& type);

// Leaves out the kernel, and says so in the label.
void narrow_to_user(EventType& type);

// Lowers a frequency to the kernel's limit. Then tries a counter on phost itself, and falls back
// as perf does: to less precision for :P, to a clock for cycles, and to user space only. Throws if
// nothing opens. `chosen` says that the user named the event, and so is told of a change of clock.
void settle(const phost_host& host, const phost_target& target, bool chosen, EventType& type);

}  // namespace phost::perf
