// A thread's state at one moment, and an unwinder plugin to give it to.
#pragma once

#include <phost/unwinder.h>

#include <phost/cxx/plugin.hpp>
#include <string>
#include <vector>

namespace phost::test {

struct Snapshot {
  struct Memory {
    uint64_t address;
    std::vector<uint8_t> bytes;
  };

  // Adds a mapping. Its object lives until the test program ends, and is the same for one path.
  void map(uint64_t start, uint64_t end, uint64_t offset, const std::string& path);
  // Adds a part of the stack, in the ABI's word size and byte order.
  void add_words(uint64_t address, const std::vector<uint64_t>& words);
  void set(uint32_t number, uint64_t value);

  const phost_abi* abi = nullptr;
  phost_registers registers{};  // left out of the sample if none is valid
  std::vector<Memory> memory;
  std::vector<phost_mapping> mappings;
  uint64_t generation = 0;
  std::vector<uint64_t> chain;
  std::vector<uint64_t> replaced_returns;
  uint32_t job_flags = 0;
};

struct Stack {
  bool operator==(const Stack&) const = default;

  std::vector<uint64_t> addresses;
  std::string marks;  // for each frame: '!' exact, 'r' a return address, '?' guessed
  uint32_t end;
};
std::ostream& operator<<(std::ostream& out, const Stack& stack);

class Unwinder {
 public:
  explicit Unwinder(const char* name, const std::string& style = "libdw");

  [[nodiscard]] Stack unwind(const Snapshot& snapshot, uint32_t capacity = 256) const;
  [[nodiscard]] phost_stack_request request() const { return instance_->request; }

 private:
  Instance<phost_unwinder> instance_;
};

}  // namespace phost::test
