#include "target/interruption.hpp"

#include <atomic>
#include <csignal>
#include <map>

namespace phost {
namespace {

std::atomic<int> latest_signal;
std::atomic<int> signal_count;
std::atomic<bool> came_from_terminal;
std::map<int, struct sigaction> original_handlers;

void note_signal(int number, siginfo_t* info, void* /*context*/) {
  came_from_terminal = info->si_code == SI_KERNEL;
  latest_signal = number;
  // The output may be stuck, or hours behind. Two signals are not enough: timeout(1) sends two.
  if (++signal_count >= 3) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

void restore_signal_handlers() {
  for (const auto& [number, action] : original_handlers) {
    sigaction(number, &action, nullptr);
  }
}

void catch_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) {
    if (!original_handlers.contains(number)) {
      sigaction(number, nullptr, &original_handlers[number]);
    }
  }
  struct sigaction action{};
  action.sa_sigaction = note_signal;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // nohup leaves SIGHUP ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {
    sigaction(SIGHUP, &action, nullptr);
  }
  for (const int number : {SIGPIPE, SIGXFSZ}) {
    std::signal(number, SIG_IGN);
  }
}

Interruption interruption() {
  const int count = signal_count;
  return {latest_signal, count, came_from_terminal};
}

}  // namespace phost
