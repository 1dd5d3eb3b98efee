#include "syscalls/signal_printer.hpp"

#include <csignal>
#include <span>

namespace phost {
namespace {

constexpr int32_t first_realtime = 32;
constexpr int32_t last_realtime = 64;

// The codes of <asm-generic/siginfo.h>. A signal's own count up from 1, and senders' down from 0.
constexpr const char* sender_codes[] = {"SI_USER",    "SI_QUEUE", "SI_TIMER", "SI_MESGQ",
                                        "SI_ASYNCIO", "SI_SIGIO", "SI_TKILL", "SI_DETHREAD"};
constexpr const char* ill_codes[] = {"ILL_ILLOPC", "ILL_ILLOPN", "ILL_ILLADR",
                                     "ILL_ILLTRP", "ILL_PRVOPC", "ILL_PRVREG",
                                     "ILL_COPROC", "ILL_BADSTK", "ILL_BADIADDR"};
constexpr const char* fpe_codes[] = {"FPE_INTDIV", "FPE_INTOVF", "FPE_FLTDIV", "FPE_FLTOVF",
                                     "FPE_FLTUND", "FPE_FLTRES", "FPE_FLTINV", "FPE_FLTSUB"};
constexpr const char* segv_codes[] = {
    "SEGV_MAPERR",  "SEGV_ACCERR",  "SEGV_BNDERR",  "SEGV_PKUERR",  "SEGV_ACCADI",
    "SEGV_ADIDERR", "SEGV_ADIPERR", "SEGV_MTEAERR", "SEGV_MTESERR", "SEGV_CPERR"};
constexpr const char* bus_codes[] = {"BUS_ADRALN", "BUS_ADRERR", "BUS_OBJERR", "BUS_MCEERR_AR",
                                     "BUS_MCEERR_AO"};
constexpr const char* trap_codes[] = {"TRAP_BRKPT",  "TRAP_TRACE", "TRAP_BRANCH",
                                      "TRAP_HWBKPT", "TRAP_UNK",   "TRAP_PERF"};
constexpr const char* child_codes[] = {"CLD_EXITED",  "CLD_KILLED",  "CLD_DUMPED",
                                       "CLD_TRAPPED", "CLD_STOPPED", "CLD_CONTINUED"};
constexpr const char* poll_codes[] = {"POLL_IN",  "POLL_OUT", "POLL_MSG",
                                      "POLL_ERR", "POLL_PRI", "POLL_HUP"};
constexpr const char* sys_codes[] = {"SYS_SECCOMP", "SYS_USER_DISPATCH"};

struct Family {
  int32_t signal;
  std::span<const char* const> codes;
  bool has_address;
};

constexpr Family families[] = {{SIGILL, ill_codes, true},   {SIGFPE, fpe_codes, true},
                               {SIGSEGV, segv_codes, true}, {SIGBUS, bus_codes, true},
                               {SIGTRAP, trap_codes, true}, {SIGCHLD, child_codes, false},
                               {SIGIO, poll_codes, false},  {SIGSYS, sys_codes, false}};

Family family_of(int32_t signal) {
  const Family* found = std::ranges::find(families, signal, &Family::signal);
  return found != std::end(families) ? *found : Family{};
}

const char* code_name(const phost_signal& signal) {
  if (signal.code == SI_KERNEL) {
    return "SI_KERNEL";
  }
  const std::span<const char* const> names =
      signal.code > 0 ? family_of(signal.number).codes : sender_codes;
  const auto index = static_cast<size_t>(signal.code > 0 ? signal.code - 1 : -int64_t{signal.code});
  return index < names.size() ? names[index] : nullptr;
}

void emit_details(const phost_signal& signal, phost_emitter* out) {
  const auto field = [&](const char* name, int64_t value, uint32_t style, const char* word) {
    out->key(out, name, 3);
    word != nullptr ? out->word(out, word, 0) : out->number(out, value, style);
  };
  field("si_code", signal.code, PHOST_SIGNED, code_name(signal));
  const bool from_child = signal.number == SIGCHLD && signal.code > 0 && signal.code != SI_KERNEL;
  if (from_child || (signal.code <= 0 && signal.code != SI_TIMER && signal.code != SI_SIGIO)) {
    field("si_pid", signal.sender_pid, PHOST_SIGNED, nullptr);
    field("si_uid", signal.sender_uid, PHOST_UNSIGNED, nullptr);
  }
  if (from_child) {
    field("si_status", signal.status, PHOST_SIGNED,
          signal.code == CLD_EXITED ? nullptr : signal_name(signal.status).c_str());
    field("si_utime", static_cast<int64_t>(signal.user_ticks), PHOST_UNSIGNED, nullptr);
    field("si_stime", static_cast<int64_t>(signal.system_ticks), PHOST_UNSIGNED, nullptr);
  } else if (signal.code > 0 && family_of(signal.number).has_address) {
    field("si_addr", static_cast<int64_t>(signal.address), PHOST_POINTER, nullptr);
  }
}

}  // namespace

std::string signal_name(int32_t number) {
  if (number == first_realtime) {
    return "SIGRTMIN";
  }
  if (number > first_realtime && number <= last_realtime) {
    return "SIGRT_" + std::to_string(number - first_realtime);
  }
  const char* name = number == SIGIO ? "IO" : sigabbrev_np(number);
  return name != nullptr ? std::string("SIG") + name : std::to_string(number);
}

void SignalPrinter::put(TextBuffer& out, const phost_signal& signal) {
  const std::string name = signal_name(signal.number);
  const bool json = syntax_ == Syntax::json;
  out.put(json ? "\"name\":\"" : "--- ");
  out.put(name);
  out.put(json ? "\"," : " ");
  fields_.put(out, [&](phost_emitter* fields) {
    if (!json) {
      fields->begin(fields, PHOST_STRUCT, nullptr);
    }
    if (syntax_ == Syntax::strace) {
      fields->key(fields, "si_signo", 0);
      fields->word(fields, name.c_str(), 0);
    }
    emit_details(signal, fields);
    if (!json) {
      fields->end(fields);
    }
  });
  out.put(json ? "" : " ---");
}

}  // namespace phost
