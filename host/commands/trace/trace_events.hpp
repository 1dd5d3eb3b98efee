// What -e and its companions ask a trace for.
#pragma once

#include <optional>

#include "pipeline/event_options.hpp"
#include "syscalls/call.hpp"
#include "syscalls/selection.hpp"

namespace phost {

class TraceEvents {
 public:
  explicit TraceEvents(const phost_host& host) : others_(host) {}

  void define(Options& options);
  // Sorts the words of -e into syscalls and other events. With `claim_entries`, a tracepoint such
  // as syscalls:sys_enter_openat is served from syscall entries, which decoders can read.
  void settle(Catalogs& catalogs, const phost_abi& abi, bool claim_entries);
  // Signals and exits show unless -e narrows the trace to something else.
  void show_signals_and_exits_by_default() { narrowed_ = false; }

  [[nodiscard]] EventTypes types(const phost_target& target);
  [[nodiscard]] std::vector<phost_syscall_plan> plans() const;
  [[nodiscard]] uint32_t feeds() const;
  [[nodiscard]] bool wants_unknown_syscalls() const { return calls_ && calls_->contains_unknown(); }

  [[nodiscard]] bool shows_calls() const { return calls_.has_value(); }
  [[nodiscard]] bool shows_call(const Call& call) const {
    return calls_ && calls_->contains(*call.abi, call.number, call.arguments);
  }
  [[nodiscard]] bool shows_entry(const Call& call) const {
    return entries_ && entries_->contains(*call.abi, call.number, call.arguments);
  }
  [[nodiscard]] bool depends_on_arguments() const {
    return calls_ && calls_->depends_on_arguments();
  }
  [[nodiscard]] bool shows_signals() const {
    return signals_.value_or(!narrowed_ || names_signals_);
  }
  [[nodiscard]] bool shows_exits() const { return exits_.value_or(!narrowed_ || names_processes_); }

 private:
  EventOptions others_;
  std::string faults_;
  std::optional<bool> syscalls_;
  std::optional<bool> signals_;
  std::optional<bool> exits_;

  std::optional<Selection> calls_;
  std::optional<Selection> entries_;
  bool narrowed_ = false;
  bool names_signals_ = false;
  bool names_processes_ = false;
};

}  // namespace phost
