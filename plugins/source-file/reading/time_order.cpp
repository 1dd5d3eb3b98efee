#include "time_order.hpp"

#include <algorithm>

namespace phost::file {
namespace {

// Past these, the older half of what waits is let go. Old versions of perf, and `perf inject`,
// write no rounds.
constexpr size_t window_without_rounds = 64uz << 20;
constexpr size_t window_with_rounds = 1uz << 30;

}  // namespace

void TimeOrder::add(const Record& record) {
  if (!records_.empty() && record.time < records_.back().time) {
    run_starts_.push_back(records_.size());
  }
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

// Each processor's records come in order, so merging those runs, two by two, is enough.
void TimeOrder::sort() {
  const auto start_of = [this](size_t run) {
    return run == 0 ? records_.begin()
           : run > run_starts_.size()
               ? records_.end()
               : records_.begin() + static_cast<ptrdiff_t>(run_starts_[run - 1]);
  };
  for (size_t width = 1; width <= run_starts_.size(); width *= 2) {
    for (size_t run = 0; run + width <= run_starts_.size(); run += 2 * width) {
      std::ranges::inplace_merge(start_of(run), start_of(run + width), start_of(run + 2 * width),
                                 {}, &Record::time);
    }
  }
  run_starts_.clear();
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
