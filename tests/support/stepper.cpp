#include "support/stepper.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>

namespace phost::test {

Stepper::Stepper(const std::string& program, const phost_abi& abi)
    : pid_(fork()), snapshot_{.abi = &abi} {
  if (pid_ == 0) {
    ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
    execle(program.c_str(), "program", nullptr, std::array<char*, 1>{}.data());
    _exit(127);
  }
  if (pid_ < 0) {
    throw os_error("cannot fork");
  }
  wait_for_trap();
  ptrace(PTRACE_SETOPTIONS, pid_, nullptr, PTRACE_O_EXITKILL);
  memory_ = Descriptor(open(("/proc/" + std::to_string(pid_) + "/mem").c_str(), O_RDONLY));
  read_mappings();
  read_state();
}

Stepper::~Stepper() {
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Stepper::wait_for_trap() const {
  int status = 0;
  if (waitpid(pid_, &status, 0) != pid_ || !WIFSTOPPED(status) || WSTOPSIG(status) != SIGTRAP) {
    throw Error(PHOST_FAILED, "the stepped program has status " + std::to_string(status));
  }
}

void Stepper::run_to_breakpoint() {
  ptrace(PTRACE_CONT, pid_, nullptr, nullptr);
  wait_for_trap();
  read_mappings();
  read_state();
}

bool Stepper::step() {
  constexpr uint64_t longest_call = 15;
  const phost_registers before = snapshot_.registers;
  ptrace(PTRACE_SINGLESTEP, pid_, nullptr, nullptr);
  wait_for_trap();
  read_state();
  const uint32_t number = snapshot_.abi->stack_pointer;
  const uint64_t sp = snapshot_.registers.value[number];
  std::erase_if(calls_, [&](const Call& call) { return call.slot < sp; });
  const uint64_t top = word_at(sp);
  if (sp == before.value[number] - snapshot_.abi->word_size && top - before.pc <= longest_call &&
      top != snapshot_.registers.pc) {
    calls_.insert(calls_.begin(), {sp, top});
  }
  return (word_at(snapshot_.registers.pc) & 0xff) != 0xcc;
}

std::vector<uint64_t> Stepper::true_stack() const {
  std::vector<uint64_t> stack = {snapshot_.registers.pc};
  for (const Call& call : calls_) {
    stack.push_back(call.return_address);
  }
  return stack;
}

uint64_t Stepper::word_at(uint64_t address) const {
  uint64_t word = 0;
  return pread(memory_.get(), &word, snapshot_.abi->word_size, static_cast<off_t>(address)) > 0
             ? word
             : 0;
}

void Stepper::read_mappings() {
  snapshot_.mappings.clear();
  std::ifstream maps("/proc/" + std::to_string(pid_) + "/maps");
  for (std::string line; std::getline(maps, line);) {
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t offset = 0;
    char dash = 0;
    std::string access;
    std::string ignored;
    std::string path;
    std::istringstream(line) >> std::hex >> start >> dash >> end >> access >> offset >> ignored >>
        ignored >> path;
    if (path == "[stack]") {
      stack_end_ = end;
    } else if (access[2] == 'x') {
      snapshot_.map(start, end, offset, path);
    }
  }
}

void Stepper::read_state() {
  uint8_t bytes[512];
  iovec buffer = {bytes, sizeof bytes};
  ptrace(PTRACE_GETREGSET, pid_, NT_PRSTATUS, &buffer);
  snapshot_.abi->read_registers(PHOST_REGISTERS_PRSTATUS, {bytes, buffer.iov_len}, 0,
                                &snapshot_.registers);
  const uint64_t sp = snapshot_.registers.value[snapshot_.abi->stack_pointer];
  snapshot_.memory = {{sp, std::vector<uint8_t>(stack_end_ - sp)}};
  if (pread(memory_.get(), snapshot_.memory[0].bytes.data(), stack_end_ - sp,
            static_cast<off_t>(sp)) < 0) {
    throw os_error("cannot read the stepped program's stack");
  }
}

}  // namespace phost::test
