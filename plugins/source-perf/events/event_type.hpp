// An event that the parser has resolved: the public type, and what opening it takes.
#pragma once

#include <linux/perf_event.h>
#include <phost/draft/event.h>

#include <memory>
#include <phost/cxx/descriptor.hpp>
#include <string>
#include <vector>

#include "tracepoint-format/tracepoint_format.hpp"

namespace phost::perf {

// A file and an offset in it, or a kernel function and an offset from its start.
struct ProbeSite {
  std::string name;
  uint64_t offset;
};

struct EventType : phost_event_type {
  EventType() : phost_event_type{.size = sizeof(phost_event_type), .kind = PHOST_TYPE_COUNTER} {}
  EventType(const EventType&) = delete;
  EventType& operator=(const EventType&) = delete;

  // Every type that a live source is asked for comes from this plugin's parser.
  static const EventType& of(const phost_event_type& type) {
    return static_cast<const EventType&>(type);
  }

  // Points the public members at the settled ones.
  void publish() {
    name = label.c_str();
    attr = {reinterpret_cast<const uint8_t*>(&attributes), sizeof attributes};
    call_graph = unwinder.empty() ? nullptr : unwinder.c_str();
    if (tracepoint) {
      tracepoint->describe(*this);
    }
  }

  std::string label;
  perf_event_attr attributes = {.size = sizeof(perf_event_attr)};
  std::string unwinder;
  std::string filter;
  std::unique_ptr<tracepoint::Format> tracepoint;
  std::vector<ProbeSite> sites;
  std::vector<int32_t> cpus;  // the only ones that its PMU serves, or empty for all
  std::string unit;           // of a count once it is multiplied by `scale`
  double scale = 1;
  bool uncore = false;                          // its PMU sees no tasks
  bool weak = false;                            // :W
  bool named = false;                           // by a name= term, so the label stays as it is
  bool most_precise = false;                    // :P
  bool chose_privilege = false;                 // :u, :k or :h
  mutable std::vector<Descriptor> attachments;  // what attach_program opened
};

}  // namespace phost::perf
