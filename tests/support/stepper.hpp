// Single-stepping a program, to know its true stack at every instruction.
#pragma once

#include <phost/cxx/descriptor.hpp>

#include "support/snapshot.hpp"

namespace phost::test {

// For x86: it tells a call by the return address that it pushes, and a breakpoint is an int3.
class Stepper {
 public:
  // Stops the program at its very first instruction.
  Stepper(const std::string& program, const phost_abi& abi);
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  ~Stepper();

  void run_to_breakpoint();
  // False on reaching a breakpoint.
  bool step();

  [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
  // The program counter, then the return addresses of the calls that stepping has entered.
  [[nodiscard]] std::vector<uint64_t> true_stack() const;
  [[nodiscard]] uint64_t word_at(uint64_t address) const;  // or 0

 private:
  struct Call {
    uint64_t slot;
    uint64_t return_address;
  };

  void wait_for_trap() const;
  void read_mappings();
  void read_state();

  int pid_;
  Descriptor memory_;
  uint64_t stack_end_ = 0;
  Snapshot snapshot_;
  std::vector<Call> calls_;
};

}  // namespace phost::test
