// The child of phost that is the tracer.
#pragma once

#include "batch.hpp"
#include "plans.hpp"

namespace phost::tracing {

// An order is a uint32_t: how many milliseconds to fill the batch for, or this.
constexpr uint32_t stop_order = UINT32_MAX;

// Seizes the target, and then carries out the orders that come over `channel`. It answers the start
// and each order with a byte, once the batch holds the outcome.
[[noreturn]] void serve(int channel, const phost_source_request& request,
                        std::span<const AbiPlans> abis, bool filtered, Batch& batch);

}  // namespace phost::tracing
