// A seccomp filter that stops a workload only at the calls that matter.
#pragma once

#include <linux/filter.h>

#include "plans.hpp"

namespace phost::tracing {

// The data that the filter returns, which tells its stops from those of a workload's own filter.
constexpr uint32_t filter_mark = 0x7068;

// Empty if a filter would save nothing or could hide calls.
std::vector<sock_filter> filter_for(const phost_target& target, std::span<const AbiPlans> abis);

}  // namespace phost::tracing
