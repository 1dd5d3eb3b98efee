// An open recording: its header, its event types, and its records in order of time.
#pragma once

#include <phost/plugin.h>

#include "event_types.hpp"
#include "perf-records/record_decoder.hpp"
#include "time_order.hpp"

namespace phost::file {

class Recording {
 public:
  // In pipe mode this reads as far as the first sample, by which the header is known.
  Recording(const phost_host& host, const std::string& path);

  [[nodiscard]] Input& input() { return input_; }
  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const phost_abi* abi() const { return abi_; }  // null if no plugin knows it
  [[nodiscard]] const std::deque<EventType>& types() const { return types_; }
  [[nodiscard]] const RecordReader::Counts& counts() const { return reader_.counts(); }
  [[nodiscard]] const perf::RecordDecoder& decoder() const { return decoder_; }
  uint64_t take_throttles() { return decoder_.take_throttles(); }

  // The next records, valid until the next call. Empty at the end, or after waiting in vain.
  std::span<const Record> next(int wait_ms = -1);
  [[nodiscard]] bool finished() const { return ended_ && !order_.has_ready(); }

  // Appends a record's events, if it is of a kind that has any. A malformed one is noted as damage.
  void decode(const Record& record, perf::EventBuffer& out,
              std::optional<perf::Deferral>* deferral = nullptr);

 private:
  void read_pipe_header();
  void add_new_events();
  const Tracepoint* tracepoint_of(const perf_event_attr& attr);
  void add(Record record);

  Input input_;
  Header header_;
  ChunkPool pool_;
  RecordReader reader_;
  TimeOrder order_;
  const phost_abi* abi_ = nullptr;
  std::map<uint64_t, const TracepointText*> formats_;  // by id
  std::map<uint64_t, Tracepoint> tracepoints_;
  TracingData tracing_data_;
  std::deque<EventType> types_;
  perf::RecordDecoder decoder_;
  std::deque<Record> early_;  // read along with a pipe's header; each holds its chunk
  bool timed_ = false;
  bool ended_ = false;
};

}  // namespace phost::file
