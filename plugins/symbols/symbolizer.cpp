#include "symbolizer.hpp"

#include <fmt/core.h>

#include <elf-object/build_id.hpp>
#include <elf-object/running_kernel.hpp>

namespace phost::symbols {

std::span<const phost_location> Symbolizer::resolve(const phost_frame& frame, uint64_t time_ns,
                                                    uint32_t detail) {
  locations_.clear();
  if (frame.object != nullptr) {
    describe(frame, time_ns, detail);
  }
  if (locations_.empty()) {
    locations_.emplace_back();
  }
  return locations_;
}

void Symbolizer::describe(const phost_frame& frame, uint64_t time_ns, uint32_t detail) {
  const phost_object& object = *frame.object;
  const uint64_t back = (frame.flags & PHOST_FRAME_RETURN) != 0 ? 1 : 0;
  if (object.kind == PHOST_OBJECT_KERNEL) {
    locations_.push_back(kernel_.describe(object, frame.address - back, names_));
  } else if (object.kind == PHOST_OBJECT_ANONYMOUS) {
    GeneratedCode& code =
        generated_.try_emplace(&object, host_, object, files_.locator()).first->second;
    locations_.push_back(code.describe(frame.address - back, time_ns, names_));
  } else if (Module* module = module_of(object, frame.address > UINT32_MAX ? 8 : 4)) {
    module->describe(frame.offset - back, detail, names_, locations_);
  }
  for (phost_location& location : locations_) {
    location.symbol_offset += back;
  }
}

Module* Symbolizer::module_of(const phost_object& object, unsigned word_size) {
  const auto [place, is_new] = by_object_.try_emplace(&object);
  std::unique_ptr<elf::File> file = is_new ? files_.open(object, word_size) : nullptr;
  if (!file) {
    return place->second;
  }
  // Containers bring many copies of one library. Its size tells a stripped copy from a whole one.
  Module* unshared = nullptr;
  Module*& module = file->build_id().length == 0
                        ? unshared
                        : by_build_[fmt::format("{} {} {}", elf::to_hex(file->build_id()),
                                                file->size(), object.path)];
  if (module == nullptr) {
    module = &modules_.emplace_back(host_, files_, object, std::move(file));
  }
  return place->second = module;
}

phost_build_id Symbolizer::build_id(const phost_object& object) const {
  if (object.build_id.length != 0) {
    return object.build_id;
  }
  if (object.kind == PHOST_OBJECT_KERNEL) {
    return (object.flags & PHOST_OBJECT_LIVE) != 0 ? elf::running_build_id(object.path)
                                                   : phost_build_id();
  }
  const std::unique_ptr<elf::File> file = files_.locator().open(object, sizeof(void*));
  return file ? file->build_id() : phost_build_id();
}

}  // namespace phost::symbols
