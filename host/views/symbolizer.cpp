#include "views/symbolizer.hpp"

#include <unistd.h>

#include <algorithm>

namespace phost {
namespace {

bool same_place(const phost_location& a, const phost_location& b) {
  return a.symbol == b.symbol && a.symbol_offset == b.symbol_offset && a.line == b.line;
}

}  // namespace

const char* Site::object_name() const {
  if (locations.back().object != nullptr) {
    return locations.back().object;
  }
  if (object == nullptr) {
    return "[unknown]";
  }
  // The kernel's own mapping adds the name of the symbol that it starts at.
  constexpr std::string_view kernel = "[kernel.kallsyms]";
  return std::string_view(object->path).starts_with(kernel) ? kernel.data() : object->path;
}

void Symbolizer::define(Options& options) {
  options.flag({0, "no-inline"}, "leave inlined frames out", no_inline_);
  options.action({0, "no-demangle"}, "show C++ and Rust names as the linker has them",
                 [this](bool on) { registry_.set("symbols.demangle", on ? "0" : "1"); });
}

void Symbolizer::define_replay(Options& options) {
  const auto set = [this](const char* key) {
    return [this, key](const std::string& path) {
      if (access(path.c_str(), R_OK) != 0) {
        throw os_error("cannot read " + path);
      }
      registry_.set(key, path);
    };
  };
  options.value({0, "symfs"}, "DIR", "look for the recorded files below this folder",
                set("symbols.symfs"));
  options.value({0, "kallsyms"}, "FILE", "name kernel frames from this copy of /proc/kallsyms",
                set("symbols.kallsyms"));
}

const Symbolizer::Slot& Symbolizer::fill(Slot& slot, const phost_frame& frame, uint64_t time_ns) {
  const bool is_return = (frame.flags & PHOST_FRAME_RETURN) != 0;
  const std::span<const phost_location> found = resolve(frame, time_ns);
  if (slot.site != nullptr && std::ranges::equal(found, slot.site->locations, same_place)) {
    return slot;
  }
  const Site& added = sites_.emplace_back(Site{static_cast<uint32_t>(sites_.size()),
                                               frame.object,
                                               frame.offset,
                                               {found.begin(), found.end()}});
  const bool is_lasting = frame.object == nullptr || frame.object->kind != PHOST_OBJECT_ANONYMOUS;
  slot = {frame.object, frame.offset, &added, added.id, is_return, is_lasting};
  if (sites_.size() * 2 > slots_.size()) {
    grow();
  }
  return slot_for(frame.object, frame.offset, is_return);
}

phost_build_id Symbolizer::build_id(const phost_object& object) {
  phost_build_id id = object.build_id;
  if (id.length == 0) {
    symbols()->build_id(symbols().get(), &object, &id);
  }
  return id;
}

const Instance<phost_symbols>& Symbolizer::symbols() {
  if (!symbols_) {
    symbols_.emplace(registry_, PHOST_SYMBOLS_ID);
  }
  return *symbols_;
}

std::span<const phost_location> Symbolizer::resolve(const phost_frame& frame, uint64_t time_ns) {
  if (frame.object == nullptr) {
    resolved_.front() = {};
    return {resolved_.data(), 1};
  }
  const uint32_t detail =
      (no_inline_ ? 0 : PHOST_RESOLVE_INLINES) | (lines_ ? PHOST_RESOLVE_LINES : 0);
  return {resolved_.data(),
          symbols()->resolve(symbols().get(), &frame, time_ns, detail, resolved_.data(),
                             static_cast<uint32_t>(resolved_.size()))};
}

void Symbolizer::grow() {
  for (const Slot& old : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
    if (old.site != nullptr) {
      slot_for(old.object, old.offset, old.is_return) = old;
    }
  }
}

}  // namespace phost
