// The functions that a runtime has generated, over time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

namespace phost::symbols {

class CodeMap {
 public:
  struct Function {
    uint64_t start;
    uint64_t size;
    uint64_t time_ns;  // of its creation, or 0 if unknown
    const char* name;
  };

  // In the order of their creation.
  void add(const Function& function);

  // Addresses are reused, so this is the newest function there that existed at the time. A runtime
  // may log code just after it first runs, so failing that, it is the first one after the time.
  [[nodiscard]] const Function* find(uint64_t address, uint64_t time_ns) const;

 private:
  struct Entry {
    Function function;
    size_t order;
  };

  // By the width in bits of their size, so that one huge function does not slow every search.
  std::map<unsigned, std::multimap<uint64_t, Entry>> by_width_;
  size_t count_ = 0;
};

}  // namespace phost::symbols
