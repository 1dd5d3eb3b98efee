#include "model/address_space.hpp"

#include <algorithm>
#include <atomic>

namespace phost {

void AddressSpace::map(const phost_mapping& mapping) {
  if (mapping.end <= mapping.start) {
    return;
  }
  std::vector<phost_mapping>& all = own();
  const auto first = std::ranges::partition_point(
      all, [&](const phost_mapping& old) { return old.end <= mapping.start; });
  const auto last = std::partition_point(
      first, all.end(), [&](const phost_mapping& old) { return old.start < mapping.end; });

  std::vector<phost_mapping> pieces;
  if (first != last && first->start < mapping.start) {
    pieces.push_back({first->start, mapping.start, first->offset, first->object});
  }
  if (mapping.object != nullptr) {
    pieces.push_back(mapping);
  }
  if (first != last && last[-1].end > mapping.end) {
    const phost_mapping& old = last[-1];
    pieces.push_back({mapping.end, old.end, old.offset + (mapping.end - old.start), old.object});
  }
  all.insert(all.erase(first, last), pieces.begin(), pieces.end());
  publish();
}

void AddressSpace::replace(const phost_object* old_object, const phost_object* new_object) {
  for (phost_mapping& mapping : own()) {
    if (mapping.object == old_object) {
      mapping.object = new_object;
    }
  }
  publish();
}

std::vector<phost_mapping>& AddressSpace::own() {
  if (mappings_.use_count() != 1) {
    mappings_ = std::make_shared<std::vector<phost_mapping>>(view_.mappings,
                                                             view_.mappings + view_.mapping_count);
  }
  return *mappings_;
}

void AddressSpace::publish() {
  static std::atomic<uint64_t> generations = 0;
  view_.mappings = mappings_->data();
  view_.mapping_count = static_cast<uint32_t>(mappings_->size());
  view_.generation = ++generations;
}

}  // namespace phost
