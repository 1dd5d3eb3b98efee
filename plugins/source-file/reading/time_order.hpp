// Putting records in order of time.
#pragma once

#include "record_reader.hpp"

namespace phost::file {

// perf empties each CPU's ring in turn, and then ends a round. A record can be older than some of
// the round before its own, but than none of the round before that. So two rounds are held.
class TimeOrder {
 public:
  explicit TimeOrder(ChunkPool& pool) : pool_(pool) {}

  // No record may be ready.
  void add(const Record& record);
  void end_round();
  void end_input() { make_ready(UINT64_MAX); }

  [[nodiscard]] bool has_ready() const { return taken_ < ready_; }
  // The oldest ready records. They stay valid until release().
  std::span<const Record> take(size_t most);
  void release();

 private:
  void make_ready(uint64_t time);
  void sort();

  ChunkPool& pool_;
  std::vector<Record> records_;  // released, taken, ready, and then waiting ones
  size_t released_ = 0;
  size_t taken_ = 0;
  size_t ready_ = 0;
  std::vector<size_t> run_starts_;  // where a record is older than the one before
  bool has_rounds_ = false;
  uint64_t newest_ = 0;
  uint64_t newest_of_last_round_ = 0;
};

}  // namespace phost::file
