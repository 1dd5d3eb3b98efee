// Providing a list of events from C++.
#pragma once

#include <phost/draft/event_list.h>

#include <phost/cxx/error.hpp>

namespace phost {

// The table for a function that lists one class, and may throw.
template <void (*List)(const phost_host&, phost_event_sink&)>
constexpr phost_event_list event_list = {
    .size = sizeof(phost_event_list),
    .list = [](const phost_host* host, phost_event_sink* sink,
               phost_error* error) { return guard(error, [&] { List(*host, *sink); }); },
};

inline void put_listed(phost_event_sink& sink, phost_listed_event event) {
  event.size = sizeof event;
  sink.put(&sink, &event);
}

}  // namespace phost
