#include "source.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <phost/cxx/source.hpp>

#include "seccomp_filter.hpp"
#include "tracing_process.hpp"

namespace phost::tracing {
namespace {

void require_supported(const phost_source_request& request) {
  refuse_branch_stacks(request);
  const phost_target& target = *request.target;
  if (target.kind == PHOST_TARGET_SYSTEM || target.cpus.count != 0 || target.cgroup != nullptr ||
      target.uid >= 0) {
    throw Error(PHOST_UNSUPPORTED,
                "ptrace cannot trace the whole system, a processor, a user or a cgroup",
                "run phost as root to use BPF, or name a command, or a process with -p");
  }
  if (request.abi->uapi == nullptr) {
    throw Error(PHOST_UNSUPPORTED,
                std::string("no plugin knows the syscalls of ") + request.abi->name,
                "install a newer arch- plugin");
  }
  char self[16] = {};
  if (readlink("/proc/self", self, sizeof self - 1) < 0 || self != std::to_string(getpid())) {
    throw Error(PHOST_UNSUPPORTED, "ptrace needs the /proc of phost's own PID namespace",
                "mount one, as 'unshare --mount-proc' does");
  }
}

}  // namespace

Source::Child::Child(const phost_source_request& request, Batch& batch) : outcome_(batch.outcome) {
  require_supported(request);
  const phost_target& target = *request.target;
  const std::vector<AbiPlans> abis = index_plans(request);
  const std::vector<sock_filter> filter = filter_for(target, abis);
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    throw os_error("cannot start the tracing process");
  }
  channel_ = Descriptor(ends[0]);
  const Descriptor child_end(ends[1]);
  if (target.prepare_ptrace != nullptr) {
    target.prepare_ptrace(&target, {reinterpret_cast<const uint8_t*>(filter.data()),
                                    filter.size() * sizeof(sock_filter)});
  }
  pid_ = fork();
  if (pid_ == 0) {
    serve(child_end.get(), request, abis, !filter.empty(), batch);
  }
  if (pid_ < 0) {
    throw os_error("cannot start the tracing process");
  }
}

Source::Child::~Child() {
  if (!outcome_.finished) {
    shutdown(channel_.get(), SHUT_WR);
    char answer = 0;
    while (TEMP_FAILURE_RETRY(recv(channel_.get(), &answer, 1, 0)) > 0 && !outcome_.finished) {
    }
  }
  if (!outcome_.lingers && pid_ > 0) {
    TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
  }
}

void Source::Child::await_answer() {
  char answer = 0;
  if (TEMP_FAILURE_RETRY(recv(channel_.get(), &answer, 1, 0)) != 1) {
    throw Error(PHOST_FAILED, "the tracing process, phost-ptrace, was killed");
  }
  if (outcome_.finished && !outcome_.lingers) {
    TEMP_FAILURE_RETRY(waitpid(std::exchange(pid_, -1), nullptr, 0));
  }
  if (outcome_.status != PHOST_OK) {
    throw Error(outcome_.status, outcome_.cause, outcome_.remedy);
  }
}

void Source::Child::order(uint32_t order) {
  send(channel_.get(), &order, sizeof order, MSG_NOSIGNAL);
  await_answer();
}

Source::Source(const phost_host& host, const phost_source_request& request, phost_source_info& info)
    : memory_(sizeof(Batch), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE,
              -1),
      batch_(*new (memory_.data()) Batch),
      child_(request, batch_) {
  const phost_target& target = *request.target;
  try {
    child_.await_answer();
  } catch (const Error&) {
    if (target.prepare_ptrace != nullptr) {
      target.prepare_ptrace(&target, {});
    }
    throw;
  }
  if ((request.feeds & PHOST_FEED_MAPPINGS) != 0) {
    snapshot_.add_target(host, target);
  }
  info.wake_fd = -1;
  info.abi = request.abi;
}

void Source::read(uint32_t wait_ms, phost_batch& out) {
  std::span<const phost_event* const> events;
  if (!std::exchange(snapshot_given_, true) && !snapshot_.events().empty()) {
    events = snapshot_.events();
  } else if (!batch_.outcome.finished) {
    child_.order(stopping_ ? stop_order : std::min(wait_ms, stop_order - 1));
    events = batch_.events();
  }
  out.events = events.data();
  out.count = events.size();
  out.finished = batch_.outcome.finished ? 1 : 0;
  out.horizon_ns = batch_.outcome.horizon_ns;
}

void Source::stop() { stopping_ = true; }

}  // namespace phost::tracing
