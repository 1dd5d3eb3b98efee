#include "event_buffer.hpp"

#include <algorithm>

namespace phost::perf {

Bytes EventBuffer::copy(Bytes bytes) {
  auto* start = array<uint8_t>(bytes.size());
  std::ranges::copy(bytes, start);
  return {start, bytes.size()};
}

void EventBuffer::clear() {
  events_.clear();
  blocks_used_ = 0;
  free_ = {};
}

void EventBuffer::take_block(size_t least) {
  constexpr size_t block_size = 256uz << 10;
  if (blocks_used_ == blocks_.size()) {
    blocks_.emplace_back();
  }
  Block& block = blocks_[blocks_used_++];
  if (block.size < least) {
    block.size = std::max(least, block_size);
    block.bytes = std::make_unique_for_overwrite<uint8_t[]>(block.size);
  }
  free_ = {block.bytes.get(), block.size};
}

}  // namespace phost::perf
