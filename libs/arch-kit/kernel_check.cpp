#include "kernel_check.hpp"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <memory>
#include <string_view>

namespace phost::arch {
namespace {

bool is_native(const phost_abi& abi) {
  utsname system{};
  uname(&system);
  for (const char* const* machine = abi.machines; *machine != nullptr; ++machine) {
    if (std::string_view(*machine) == system.machine) {
      return true;
    }
  }
  return false;
}

bool stops(pid_t child) {
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFSTOPPED(status);
}

}  // namespace

void check_against_kernel(const phost_abi& abi) {
  skip_unless(is_native(abi), std::string("this machine is not ") + abi.name);
  const pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0) {
      kill(getpid(), SIGSTOP);
      syscall(SYS_getppid);
    }
    _exit(0);
  }
  fail_unless(child > 0, "cannot start a process");
  const auto end = [](const pid_t* process) {
    if (waitpid(*process, nullptr, WNOHANG) == 0) {
      kill(*process, SIGKILL);
      waitpid(*process, nullptr, 0);
    }
  };
  const std::unique_ptr<const pid_t, decltype(end)> ender(&child, end);
  skip_unless(stops(child), "ptrace is refused; see kernel.yama.ptrace_scope");
  ptrace(PTRACE_SETOPTIONS, child, nullptr, PTRACE_O_TRACESYSGOOD);
  ptrace(PTRACE_SYSCALL, child, nullptr, nullptr);
  __ptrace_syscall_info call{};
  uint8_t bytes[1024];
  iovec set{bytes, sizeof bytes};
  fail_unless(stops(child) && ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof call, &call) > 0 &&
                  ptrace(PTRACE_GETREGSET, child, NT_PRSTATUS, &set) == 0,
              "the kernel does not describe a stopped syscall");

  fail_unless(call.arch == abi.audit_arch, "the kernel names another ABI");
  const char* name =
      call.entry.nr < abi.uapi->syscall_count ? abi.uapi->syscall_names[call.entry.nr] : nullptr;
  fail_unless(name != nullptr && std::string_view(name) == "getppid",
              "the syscall table has no getppid at " + std::to_string(call.entry.nr));
  phost_registers registers{};
  fail_unless(
      abi.read_registers(PHOST_REGISTERS_PRSTATUS, {bytes, set.iov_len}, 0, &registers) != 0 &&
          registers.pc == call.instruction_pointer &&
          registers.value[abi.stack_pointer] == call.stack_pointer,
      "the program counter or the stack pointer is read wrongly");
}

}  // namespace phost::arch
