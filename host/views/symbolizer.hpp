// Frames with their names.
#pragma once

#include <phost/draft/symbols.h>

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "cli/options.hpp"
#include "plugins/registry.hpp"

namespace phost {

// One place in the code. Lives as long as the symbolizer.
struct Site {
  uint32_t id;                 // dense from 0, so that a view can cache what it renders in a vector
  const phost_object* object;  // or null
  uint64_t offset;
  std::vector<phost_location> locations;  // innermost first; never empty

  // The object's path, a kernel module's name or "[unknown]".
  [[nodiscard]] const char* object_name() const;
};

// Asks the symbols plugin once for each place, and loads it only when a frame needs a name.
class Symbolizer {
 public:
  explicit Symbolizer(Registry& registry) : registry_(registry) {}

  // --no-inline and --no-demangle.
  void define(Options& options);
  // --symfs and --kallsyms, for a command that reads a recording.
  void define_replay(Options& options);
  // Before the first look-up.
  void want_lines(bool wanted) { lines_ = wanted; }
  void want_no_inlines() { no_inline_ = true; }

  const Site& site(const phost_frame& frame, uint64_t time_ns) {
    return *settled(frame, time_ns).site;
  }
  // The same as site().id, with one miss of the cache less.
  uint32_t site_id(const phost_frame& frame, uint64_t time_ns) {
    return settled(frame, time_ns).id;
  }
  [[nodiscard]] const Site& site(uint32_t id) const { return sites_[id]; }
  phost_build_id build_id(const phost_object& object);

 private:
  struct Slot {
    const phost_object* object;
    uint64_t offset;
    const Site* site;
    uint32_t id;
    bool is_return;
    bool is_lasting;  // generated code can be replaced at the same address
  };

  const Instance<phost_symbols>& symbols();
  Slot& slot_for(const phost_object* object, uint64_t offset, bool is_return) {
    constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    for (uint64_t i = ((reinterpret_cast<uintptr_t>(object) << 16) + offset) * golden_ratio >> 32;;
         ++i) {
      Slot& slot = slots_[i & (slots_.size() - 1)];
      if (slot.site == nullptr ||
          (slot.offset == offset && slot.object == object && slot.is_return == is_return)) {
        return slot;
      }
    }
  }
  const Slot& settled(const phost_frame& frame, uint64_t time_ns) {
    Slot& slot = slot_for(frame.object, frame.offset, (frame.flags & PHOST_FRAME_RETURN) != 0);
    return slot.is_lasting ? slot : fill(slot, frame, time_ns);
  }
  const Slot& fill(Slot& slot, const phost_frame& frame, uint64_t time_ns);
  std::span<const phost_location> resolve(const phost_frame& frame, uint64_t time_ns);
  void grow();

  Registry& registry_;
  bool no_inline_ = false;
  bool lines_ = false;
  std::optional<Instance<phost_symbols>> symbols_;
  std::deque<Site> sites_;
  std::vector<Slot> slots_ = std::vector<Slot>(1024);  // open addressing; a power of two
  std::vector<phost_location> resolved_ = std::vector<phost_location>(512);
};

}  // namespace phost
