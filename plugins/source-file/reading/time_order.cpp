#include "time_order.hpp"

#include <algorithm>

namespace phost::file {
namespace {

// Past these, the older half of what waits is let go. Old versions of perf, and `perf inject`,
// write no rounds.
constexpr size_t window_without_rounds = size_t{64} << 20;
constexpr size_t window_with_rounds = size_t{1} << 30;

}  // namespace

void TimeOrder::add(const Record& record) {
  sorted_ = sorted_ && (records_.empty() || records_.back().time <= record.time);
  newest_ = std::max(newest_, record.time);
  ++record.chunk->holders;
  records_.push_back(record);
  if (pool_.bytes_held() + records_.size() * sizeof(Record) >
      (has_rounds_ ? window_with_rounds : window_without_rounds)) {
    sort();
    ready_ = (records_.size() + 1) / 2;
  }
}

void TimeOrder::end_round() {
  make_ready(newest_of_last_round_);
  newest_of_last_round_ = newest_;
  has_rounds_ = true;
}

void TimeOrder::sort() {
  if (!sorted_) {
    std::stable_sort(records_.begin(), records_.end(),
                     [](const Record& one, const Record& other) { return one.time < other.time; });
    sorted_ = true;
  }
}

void TimeOrder::make_ready(uint64_t time) {
  sort();
  ready_ = std::partition_point(records_.begin(), records_.end(),
                                [&](const Record& record) { return record.time <= time; }) -
           records_.begin();
}

std::span<const Record> TimeOrder::take(size_t most) {
  const std::span<const Record> taken(records_.data() + taken_, std::min(most, ready_ - taken_));
  taken_ += taken.size();
  return taken;
}

void TimeOrder::release() {
  for (; released_ < taken_; ++released_) {
    pool_.release(records_[released_].chunk);
  }
  if (released_ == ready_) {
    records_.erase(records_.begin(), records_.begin() + static_cast<ptrdiff_t>(released_));
    released_ = taken_ = ready_ = 0;
  }
}

}  // namespace phost::file
