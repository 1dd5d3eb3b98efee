#include "tracer.hpp"

#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <phost/cxx/source.hpp>

#include "seccomp_filter.hpp"
#include "seize.hpp"

namespace phost::tracing {
namespace {

constexpr int syscall_trap = SIGTRAP | 0x80;

int event_of(int status) { return status >> 16; }

// PTRACE_EVENT_STOP is also how a new or interrupted thread stops, but then with SIGTRAP.
bool is_group_stop(int status) {
  return event_of(status) == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
}

// The signal that a stop is about to deliver, or 0.
int signal_of(int status) {
  return event_of(status) == 0 && WSTOPSIG(status) != syscall_trap ? WSTOPSIG(status) : 0;
}

// A thread can be killed at any moment, which the next wait reports. Until then this gives zeros.
__ptrace_syscall_info syscall_info(int32_t tid) {
  __ptrace_syscall_info info{};
  ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof info, &info);
  return info;
}

}  // namespace

Tracer::Tracer(const phost_source_request& request, std::span<const AbiPlans> abis, bool filtered,
               Batch& batch)
    : request_(request),
      abis_(abis),
      batch_(batch),
      feeds_(request.feeds),
      started_(request.target->kind != PHOST_TARGET_WORKLOAD) {
  for (const procfs::Thread& thread : seize(*request.target, filtered)) {
    Thread& added = threads_.emplace(thread.tid, Thread{{thread.pid, thread.tid}}).first->second;
    added.tracee.refresh_comm();
  }
}

void Tracer::run(uint32_t wait_ms) {
  release_held();
  stops_.allow(wait_ms);
  while (!held_ && !batch_.is_large()) {
    const std::optional<Stop> next = stops_.next();
    if (!next) {
      break;
    }
    handle(*next);
  }
}

void Tracer::stop() {
  // A stop that has been waited for has lost its signal unless it is resumed. The kernel lets go of
  // all other threads, undisturbed, when this process ends.
  feeds_ &= PHOST_FEED_STATUS | PHOST_FEED_SIGNALS | PHOST_FEED_SYSCALLS;
  release_held();
  stops_.allow(0);
  while (const std::optional<Stop> next = stops_.next()) {
    if (batch_.is_large()) {
      feeds_ &= PHOST_FEED_STATUS;
    }
    handle(*next);
  }
}

void Tracer::linger() {
  threads_.clear();
  int status = 0;
  for (pid_t tid = 0; (tid = waitpid(-1, &status, __WALL)) > 0 || errno == EINTR;) {
    if (tid > 0 && WIFSTOPPED(status)) {
      ptrace(is_group_stop(status) ? PTRACE_LISTEN : PTRACE_CONT, tid, nullptr,
             intptr_t{signal_of(status)});
    }
  }
}

void Tracer::release_held() {
  if (const std::optional<int32_t> tid = std::exchange(held_, std::nullopt)) {
    resume(threads_.at(*tid), 0);
  }
}

void Tracer::resume(const Thread& thread, int signal) {
  stops_.expect(thread.tracee.tid());
  const bool filter_suffices = filter_works_ && !filter_outranked_ && !thread.call;
  ptrace(filter_suffices ? PTRACE_CONT : PTRACE_SYSCALL, thread.tracee.tid(), nullptr,
         intptr_t{signal});
}

void Tracer::handle(Stop stop) {
  if (!WIFSTOPPED(stop.status)) {
    return on_end(stop.tid, stop.status);
  }
  const auto known = threads_.find(stop.tid);
  Thread* thread = known != threads_.end() ? &known->second : adopt(stop.tid);
  const int signal = signal_of(stop.status);
  if (thread == nullptr) {
    ptrace(PTRACE_DETACH, stop.tid, nullptr, intptr_t{signal});
    return;
  }
  if (is_group_stop(stop.status)) {
    held_.reset();
    ptrace(PTRACE_LISTEN, stop.tid, nullptr, nullptr);
    return;
  }
  if (signal != 0) {
    on_signal(*thread);
  } else if (event_of(stop.status) == 0 || event_of(stop.status) == PTRACE_EVENT_SECCOMP) {
    on_syscall(*thread);
  } else if (event_of(stop.status) == PTRACE_EVENT_EXEC) {
    on_exec(*thread);
  } else if (unsigned long child = 0; event_of(stop.status) <= PTRACE_EVENT_CLONE &&
                                      ptrace(PTRACE_GETEVENTMSG, stop.tid, nullptr, &child) == 0) {
    stops_.expect(static_cast<int32_t>(child));
  }
  if (!held_ || signal != 0) {
    held_.reset();
    resume(*thread, signal);
  }
}

// A new thread is taken up at its own first stop. Its maker's report can come before or after that,
// or never, and by then the maker may have changed its mappings.
Tracer::Thread* Tracer::adopt(int32_t tid) {
  const std::optional<procfs::Thread> found = procfs::read_thread(tid);
  const phost_target& target = *request_.target;
  if (!found ||
      (target.inherit == 0 && std::ranges::count(procfs::as_span(target.pids), found->pid) == 0)) {
    return nullptr;
  }
  Thread& thread = threads_.emplace(tid, Thread{{found->pid, tid}}).first->second;
  const bool leads = found->pid == tid;
  if (!leads && request_.syscall_stack.needs != 0) {
    thread.stack.note_birth(syscall_info(tid).stack_pointer);
  }
  thread.tracee.refresh_comm();
  if (wants(PHOST_FEED_MAPPINGS)) {
    const int32_t parent = leads ? found->parent_pid : found->pid;
    add(PHOST_EVENT_FORK, thread.tracee,
        batch_.store(phost_fork{sizeof(phost_fork), parent, parent}));
    if (leads) {
      report_mappings(thread, mappings_.all_new(thread.tracee));
    }
  }
  return &thread;
}

void Tracer::on_syscall(Thread& thread) {
  const __ptrace_syscall_info info = syscall_info(thread.tracee.tid());
  if (info.op == PTRACE_SYSCALL_INFO_ENTRY) {
    on_entry(thread, info.arch, info.entry.nr, info.entry.args);
  } else if (info.op == PTRACE_SYSCALL_INFO_EXIT && thread.call) {
    on_exit(thread, info.exit.rval);
  } else if (info.op == PTRACE_SYSCALL_INFO_SECCOMP) {
    filter_works_ = filter_works_ || info.seccomp.ret_data == filter_mark;
    if (!thread.call) {
      on_entry(thread, info.arch, info.seccomp.nr, info.seccomp.args);
    }
  }
}

void Tracer::on_entry(Thread& thread, uint32_t audit_arch, uint64_t number,
                      const uint64_t* arguments) {
  const auto plans = std::ranges::find_if(
      abis_, [audit_arch](const AbiPlans& known) { return known.abi->audit_arch == audit_arch; });
  if (plans == abis_.end()) {
    throw Error(PHOST_UNSUPPORTED, "a traced program makes syscalls of an ABI that no plugin knows",
                "install its arch- plugin; 'phost plugins' shows what is installed");
  }
  Syscall& call = thread.call.emplace(
      Syscall{plans->abi, nullptr, {sizeof(phost_syscall_entry), static_cast<uint32_t>(number)}});
  const uint64_t word_mask = UINT64_MAX >> (64 - 8 * call.abi->word_size);
  std::transform(arguments, arguments + 6, call.entry.arguments,
                 [word_mask](uint64_t argument) { return argument & word_mask; });

  const Treatment& treatment = (*plans)[call.entry.number];
  thread.role = treatment.role;
  thread.entry_tid = thread.tracee.tid();
  const bool adds_filter =
      thread.role == Role::seccomp ||
      (thread.role == Role::prctl && call.entry.arguments[0] == PR_SET_SECCOMP);
  filter_outranked_ = filter_outranked_ || (started_ && adds_filter);
  if ((!started_ && thread.role != Role::execve) || !wants(PHOST_FEED_SYSCALLS)) {
    return;
  }
  call.plan = treatment.plan_for(call.entry.arguments);
  if (call.plan == nullptr) {
    return;
  }

  refresh_comm(thread);
  const Bytes captures = capture(thread, std::nullopt);
  // The stack of a workload's first exec is phost's own.
  const phost_stack_sample* stack =
      started_ && request_.syscall_stack.needs != 0
          ? thread.stack.copy(thread.tracee, *request_.abi, request_.syscall_stack, batch_)
          : nullptr;
  phost_event& event = add(PHOST_EVENT_SYSCALL_ENTRY, thread.tracee, batch_.store(call.entry));
  event.abi = call.abi;
  event.payload = as_abi(captures);
  event.stack = stack;
}

Bytes Tracer::capture(Thread& thread, std::optional<int64_t> result) {
  return batch_.keep(
      capturer_.capture(thread.tracee, *thread.call, result, batch_.room(PHOST_MAX_CAPTURE_TOTAL)));
}

void Tracer::on_exit(Thread& thread, int64_t result) {
  const Syscall& call = *thread.call;
  if (call.abi->word_size == 4) {
    result = static_cast<int32_t>(result);
  }
  if (call.plan != nullptr && wants(PHOST_FEED_SYSCALLS)) {
    phost_event& event =
        add(PHOST_EVENT_SYSCALL_EXIT, thread.tracee,
            batch_.store(phost_syscall_exit{sizeof(phost_syscall_exit), thread.entry_tid, result}));
    event.abi = call.abi;
    event.payload = as_abi(capture(thread, result));
  }
  if (thread.role == Role::prctl) {
    thread.comm_read_ns = 0;
  }
  if (wants(PHOST_FEED_MAPPINGS)) {
    report_mappings(thread, mappings_.after_call(thread.tracee, thread.role, call, result));
  }
  thread.call.reset();
}

void Tracer::on_signal(Thread& thread) {
  const int32_t tid = thread.tracee.tid();
  if (request_.syscall_stack.needs != 0) {
    thread.stack.note_signal(thread.tracee, syscall_info(tid).stack_pointer);
  }
  siginfo_t info{};
  if (started_ && wants(PHOST_FEED_SIGNALS) &&
      ptrace(PTRACE_GETSIGINFO, tid, nullptr, &info) == 0) {
    refresh_comm(thread);
    add(PHOST_EVENT_SIGNAL, thread.tracee,
        batch_.store(phost_signal{
            sizeof(phost_signal), info.si_signo, info.si_code, info.si_pid, info.si_uid,
            info.si_status, reinterpret_cast<uintptr_t>(info.si_addr),
            static_cast<uint64_t>(info.si_utime), static_cast<uint64_t>(info.si_stime)}));
  }
}

// A thread that execs takes over its leader's id, and the kernel does not report the leader's end.
void Tracer::on_exec(Thread& leader) {
  const int32_t pid = leader.tracee.pid();
  unsigned long former_tid = pid;
  ptrace(PTRACE_GETEVENTMSG, pid, nullptr, &former_tid);
  Thread fresh{{pid, pid}, leader.call, leader.role, pid};
  if (const auto former = threads_.find(static_cast<int32_t>(former_tid));
      former != threads_.end() && former->first != pid) {
    report_status(leader.tracee, 0, false);
    if (wants(PHOST_FEED_MAPPINGS)) {
      add(PHOST_EVENT_GONE, former->second.tracee);
    }
    fresh = {{pid, pid}, former->second.call, former->second.role, former->first};
    threads_.erase(former);
  }
  started_ = true;
  leader = std::move(fresh);
  leader.tracee.refresh_comm();
  mappings_.forget(pid);
  if (wants(PHOST_FEED_MAPPINGS)) {
    add(PHOST_EVENT_EXEC, leader.tracee);
    // Reporting them holds the thread, which is better left until the call has been timed.
    leader.role = Role::may_map_code;
    if (!leader.call) {
      report_mappings(leader, mappings_.all_new(leader.tracee));
    }
  }
}

// The kernel reports a leader's end after that of every other thread.
void Tracer::on_end(int32_t tid, int status) {
  const auto ended = threads_.extract(tid);
  if (!ended) {
    return;
  }
  const Tracee& tracee = ended.mapped().tracee;
  report_status(tracee, status, tracee.pid() == tid);
  if (wants(PHOST_FEED_MAPPINGS)) {
    add(PHOST_EVENT_GONE, tracee);
  }
  mappings_.forget(tid);
}

void Tracer::report_status(const Tracee& tracee, int status, bool last) {
  if (started_ && wants(PHOST_FEED_STATUS)) {
    add(PHOST_EVENT_STATUS, tracee,
        batch_.store(phost_status_change{sizeof(phost_status_change), status, last ? 1U : 0U}));
  }
}

void Tracer::report_mappings(const Thread& thread, std::span<const procfs::Mapping> mappings) {
  for (const procfs::Mapping& mapping : mappings) {
    add(PHOST_EVENT_MAPPING, thread.tracee, batch_.store(mapping.detail)).payload =
        as_abi(batch_.copy(as_bytes(mapping.path)));
    held_ = thread.tracee.tid();
  }
}

// A thread on its own is renamed by its prctl, or rarely through /proc, so it needs fewer looks.
void Tracer::refresh_comm(Thread& thread) {
  constexpr uint64_t longest_trust_ns = 500'000;
  const uint64_t now_ns = monotonic_ns();
  if (threads_.size() == 1 && now_ns - thread.comm_read_ns < longest_trust_ns) {
    return;
  }
  thread.comm_read_ns = now_ns;
  if (thread.tracee.refresh_comm() && wants(PHOST_FEED_MAPPINGS)) {
    add(PHOST_EVENT_COMM, thread.tracee);
  }
}

phost_event& Tracer::add(uint32_t kind, const Tracee& tracee, const void* detail) {
  phost_event& event = batch_.add({.size = sizeof(phost_event),
                                   .kind = kind,
                                   .time_ns = monotonic_ns(),
                                   .pid = tracee.pid(),
                                   .tid = tracee.tid(),
                                   .cpu = -1,
                                   .detail = detail});
  std::ranges::copy(tracee.comm(), event.comm);
  return event;
}

}  // namespace phost::tracing
