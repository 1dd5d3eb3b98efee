#include "jit/generated_code.hpp"

#include <elf-object/generated_files.hpp>
#include <phost/cxx/source.hpp>

namespace phost::symbols {

phost_location GeneratedCode::describe(uint64_t address, uint64_t time_ns, Names& names) {
  const auto find = [&] {
    const CodeMap::Function* found = jitdump_ ? jitdump_->code().find(address, time_ns) : nullptr;
    return found != nullptr || !map_ ? found : map_->code().find(address, time_ns);
  };
  // Files that were read after the event already hold what existed at its time.
  const CodeMap::Function* function = find();
  const bool live = (object_.flags & PHOST_OBJECT_LIVE) != 0;
  if (updated_ns_ == 0 || (live && (function == nullptr || time_ns >= updated_ns_))) {
    updated_ns_ = monotonic_ns();
    update(names);
    function = find();
  }
  if (function == nullptr) {
    return {};
  }
  return {.symbol = function->name, .symbol_offset = address - function->start};
}

void GeneratedCode::update(Names& names) {
  if (!jitdump_) {
    if (Descriptor file = elf::open_listing(host_, locator_, object_, elf::Listing::jitdump)) {
      jitdump_.emplace(std::move(file));
    }
  }
  if (jitdump_) {
    jitdump_->update(names);
  }
  if (!map_ || !map_->update(names)) {
    if (Descriptor file = elf::open_listing(host_, locator_, object_, elf::Listing::perf_map)) {
      map_.emplace(std::move(file), (object_.flags & PHOST_OBJECT_LIVE) == 0).update(names);
    }
  }
}

}  // namespace phost::symbols
