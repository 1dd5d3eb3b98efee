// The letters after an event or a group.
#pragma once

#include <string_view>

#include "event_type.hpp"

namespace phost::perf {

bool are_modifiers(std::string_view text);

// `letters` are the event's own and its group's together. Pinning and exclusiveness are a
// group's, so only an event that `leads` takes them.
void apply_modifiers(std::string_view letters, bool leads, EventType& type);

// An event's name with more modifiers.
std::string with_modifiers(const std::string& label, std::string_view letters);

}  // namespace phost::perf
