#include "tracing_process.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>

#include <csignal>
#include <cstdio>
#include <phost/cxx/source.hpp>

#include "tracer.hpp"

namespace phost::tracing {
namespace {

constexpr int orders = STDIN_FILENO;

// It can outlive phost, so it keeps no pipe, terminal or directory busy. Signals meant for phost or
// for its job must not end it.
void leave_parent(int channel) {
  dup2(channel, orders);
  closefrom(orders + 1);
  setpgid(0, 0);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE}) {
    std::signal(number, SIG_IGN);
  }
  prctl(PR_SET_NAME, "phost-ptrace");
  std::ignore = chdir("/");
}

// Runs a step, and leaves its failure in the outcome.
template <class Step>
bool attempt(Batch::Outcome& outcome, Step step) {
  const auto fail = [&outcome](const Error& failure) {
    outcome.status = failure.status();
    std::snprintf(outcome.cause, sizeof outcome.cause, "%s", failure.what());
    std::snprintf(outcome.remedy, sizeof outcome.remedy, "%s", failure.remedy().c_str());
    return false;
  };
  try {
    step();
    return true;
  } catch (const Error& failure) {
    return fail(failure);
  } catch (const std::exception& failure) {
    return fail(Error(PHOST_FAILED, failure.what()));
  }
}

void answer() { send(orders, "", 1, MSG_NOSIGNAL); }

// If phost is gone, however it went, that is an order to stop.
uint32_t next_order() {
  uint32_t order = 0;
  return TEMP_FAILURE_RETRY(recv(orders, &order, sizeof order, 0)) == sizeof order ? order
                                                                                   : stop_order;
}

}  // namespace

void serve(int channel, const phost_source_request& request, std::span<const AbiPlans> abis,
           bool filtered, Batch& batch) {
  leave_parent(channel);
  Batch::Outcome& outcome = batch.outcome;
  std::optional<Tracer> tracer;
  bool going = attempt(outcome, [&] { tracer.emplace(request, abis, filtered, batch); });
  while (going) {
    answer();
    const uint32_t order = next_order();
    batch.clear();
    going = attempt(outcome, [&] { order == stop_order ? tracer->stop() : tracer->run(order); }) &&
            order != stop_order && (!batch.events().empty() || Stops::any_traced());
    outcome.horizon_ns = monotonic_ns();
  }
  const bool lingers = filtered && outcome.status == PHOST_OK && Stops::any_traced();
  outcome.finished = true;
  outcome.lingers = lingers;
  answer();
  if (lingers) {
    tracer->linger();
  }
  _exit(0);
}

}  // namespace phost::tracing
