// phost.draft.recorder/1.
#pragma once

#include "recorded_objects.hpp"
#include "sample_records.hpp"

namespace phost::file {

class Recorder {
 public:
  Recorder(const phost_host& host, const phost_recorder_options& options);

  void write(const phost_event& event, Unwound stack);
  void flush() { file_.flush(); }
  [[nodiscard]] uint64_t written_bytes() const { return file_.size(); }
  void finish(phost_recorder_totals& totals);

 private:
  struct Thread {
    std::array<char, sizeof(phost_event::comm)> comm{};  // as a reader will know it
    int64_t syscall = -1;
  };

  void write_mapping(const phost_event& event, Unwound stack);
  void write_sample(const phost_event& event, Unwound stack);
  void write_syscall(const phost_event& event, Unwound stack);
  void start_payload(const phost_event& event);
  void start_trailer(const phost_event& event);
  Thread& count_sample(const phost_event& event, Unwound stack);
  void retire(int32_t tid);

  const phost_recorder_options options_;
  StoredEvents events_;
  FileWriter file_;
  SideRecords side_;
  SampleRecords samples_;
  RecordedObjects objects_;
  Trailer trailer_;
  ByteWriter payload_;
  std::unordered_map<int32_t, Thread> threads_;
  std::deque<int32_t> retired_;
  uint32_t branch_capacity_ = 0;
  uint64_t sample_count_ = 0;
  uint64_t first_sample_ns_ = 0;
  uint64_t last_sample_ns_ = 0;
};

}  // namespace phost::file
