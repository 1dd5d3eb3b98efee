#include "ring.hpp"

#include <algorithm>

#include "kernel/event_open.hpp"

namespace phost::perf {

Ring::Ring(int32_t cpu, size_t size, uint32_t wake_bytes) : cpu_(cpu) {
  perf_event_attr attr = dummy_attr();
  attr.watermark = 1;
  attr.wakeup_watermark = wake_bytes;
  const Place place{.cpu = cpu};
  owner_ = open_event(attr, place);
  if (!owner_) {
    throw open_failure("dummy", attr, place, errno);
  }
  const auto page = static_cast<size_t>(::getpagesize());
  memory_ = MemoryMap(page + size, PROT_READ | PROT_WRITE, MAP_SHARED, owner_.get());
  data_ = {memory_.data() + page, size};
}

void Ring::release() {
  if (std::exchange(released_, position_) != position_) {
    __atomic_store_n(&control().data_tail, position_, __ATOMIC_RELEASE);
  }
}

void Ring::refresh() { head_ = __atomic_load_n(&control().data_head, __ATOMIC_ACQUIRE); }

Bytes Ring::front(EventBuffer& spare) const {
  if (position_ == head_) {
    return {};
  }
  // Records are aligned to 8 bytes, so a header never wraps.
  const Bytes rest = data_.subspan(position_ & (data_.size() - 1));
  Reader header(rest);
  const size_t size = read_header(header).size;
  if (size <= rest.size()) {
    return rest.first(size);
  }
  auto* joined = spare.array<uint8_t>(size);
  std::ranges::copy(data_.first(size - rest.size()), std::ranges::copy(rest, joined).out);
  return {joined, size};
}

}  // namespace phost::perf
