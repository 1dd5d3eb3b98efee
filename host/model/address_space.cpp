#include "model/address_space.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

namespace phost {

void AddressSpace::map(const phost_mapping& mapping) {
  if (mapping.end <= mapping.start) {
    return;
  }
  const std::span<phost_mapping> all = own();
  const auto first = std::ranges::partition_point(
      all, [&](const phost_mapping& old) { return old.end <= mapping.start; });
  const auto last = std::partition_point(
      first, all.end(), [&](const phost_mapping& old) { return old.start < mapping.end; });

  std::array<phost_mapping, 3> pieces{};
  size_t count = 0;
  if (first != last && first->start < mapping.start) {
    pieces[count++] = {first->start, mapping.start, first->offset, first->object};
  }
  if (mapping.object != nullptr) {
    pieces[count++] = mapping;
  }
  if (first != last && last[-1].end > mapping.end) {
    const phost_mapping& old = last[-1];
    pieces[count++] = {mapping.end, old.end, old.offset + (mapping.end - old.start), old.object};
  }
  splice(first - all.begin(), all.end() - last, {pieces.data(), count});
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

std::span<phost_mapping> AddressSpace::own() {
  if (storage_.use_count() != 1) {
    storage_ = std::make_shared<std::vector<phost_mapping>>(view_.mappings,
                                                            view_.mappings + view_.mapping_count);
    spare_ = 0;
  }
  return std::span(*storage_).subspan(spare_);
}

// The kernel places each new mapping below the last, so it is mostly the few before it that move.
void AddressSpace::splice(size_t before, size_t after, std::span<const phost_mapping> pieces) {
  std::vector<phost_mapping>& all = *storage_;
  if (after <= before) {
    const auto gap = all.erase(all.begin() + static_cast<ptrdiff_t>(spare_ + before),
                               all.end() - static_cast<ptrdiff_t>(after));
    all.insert(gap, pieces.begin(), pieces.end());
    return;
  }
  if (spare_ < pieces.size()) {
    const size_t more = all.size() / 2 + pieces.size();
    all.insert(all.begin(), more, {});
    spare_ += more;
  }
  const size_t start = all.size() - after - pieces.size() - before;
  std::memmove(&all[start], &all[spare_], before * sizeof(phost_mapping));
  std::ranges::copy(pieces, &all[start + before]);
  spare_ = start;
}

void AddressSpace::publish() {
  static std::atomic<uint64_t> generations = 0;
  view_.mappings = storage_->data() + spare_;
  view_.mapping_count = static_cast<uint32_t>(storage_->size() - spare_);
  view_.generation = ++generations;
}

}  // namespace phost
