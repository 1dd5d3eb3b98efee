// The terms that any event takes, and the options that they override.
#pragma once

#include <phost/draft/perf_events.h>

#include <span>

#include "event_type.hpp"
#include "syntax.hpp"

namespace phost::perf {

bool is_sampling_term(const Term& term);

// Sets the rate and the sample's fields of a type whose kind and number are known. Other terms
// than its own are passed over.
void configure_sampling(const phost_event_spec& spec, std::span<const Term> terms, EventType& type);

}  // namespace phost::perf
