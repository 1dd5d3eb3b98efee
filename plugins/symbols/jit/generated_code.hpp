// Names for one process's generated code.
#pragma once

#include <phost/draft/symbols.h>

#include <elf-object/locator.hpp>
#include <optional>

#include "jit/jitdump.hpp"
#include "jit/perf_map.hpp"

namespace phost::symbols {

// Its jitdump, which has times, comes before its perf map. Either may appear or grow at any time.
class GeneratedCode {
 public:
  GeneratedCode(const phost_host& host, const phost_object& object, const elf::Locator& locator)
      : host_(host), object_(object), locator_(locator) {}

  phost_location describe(uint64_t address, uint64_t time_ns, Names& names);

 private:
  void update(Names& names);

  const phost_host& host_;
  const phost_object& object_;
  const elf::Locator& locator_;
  uint64_t updated_ns_ = 0;
  std::optional<Jitdump> jitdump_;
  std::optional<PerfMap> map_;
};

}  // namespace phost::symbols
