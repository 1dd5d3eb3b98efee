// Samples whose user frames the kernel records later, as their thread returns to user space.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "record_reader.hpp"

namespace phost::file {

class DeferredSamples {
 public:
  struct Sample {
    uint64_t cookie;  // which its chain's record repeats
    uint64_t offset;
    std::vector<uint8_t> bytes;
  };

  void hold(int32_t tid, uint64_t cookie, const Record& record) {
    threads_[tid].push_back(
        {cookie, record.offset, {record.bytes().begin(), record.bytes().end()}});
    bytes_ += record.size;
  }
  // Oldest first.
  std::vector<Sample> take(int32_t tid) {
    const auto found = threads_.extract(tid);
    std::vector<Sample> samples = found ? std::move(found.mapped()) : std::vector<Sample>();
    for (const Sample& sample : samples) {
      bytes_ -= sample.bytes.size();
    }
    return samples;
  }

  [[nodiscard]] bool empty() const { return threads_.empty(); }
  [[nodiscard]] bool is_full() const { return bytes_ > 64uz << 20; }
  [[nodiscard]] int32_t any_thread() const { return threads_.begin()->first; }

 private:
  std::map<int32_t, std::vector<Sample>> threads_;
  size_t bytes_ = 0;
};

}  // namespace phost::file
