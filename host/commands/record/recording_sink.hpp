// The end of a pipeline that writes a recording.
#pragma once

#include <phost/draft/recorder.h>

#include <phost/cxx/plugin.hpp>

#include "pipeline/event.hpp"

namespace phost {

class RecordingSink : public Sink {
 public:
  // It wants no more events once the file has `most_bytes`.
  RecordingSink(const phost_host& host, const phost_recorder_options& options,
                uint64_t most_bytes = UINT64_MAX);
  RecordingSink(const RecordingSink&) = delete;
  RecordingSink& operator=(const RecordingSink&) = delete;
  ~RecordingSink() override { recorder_.close(instance_); }

  bool consume(const Event& event) override;
  void idle(uint64_t time_ns) override;
  void finish() override;

  // Once it has finished.
  [[nodiscard]] const phost_recorder_totals& totals() const { return totals_; }

 private:
  const phost_recorder& recorder_;
  uint64_t most_bytes_;
  void* instance_ = nullptr;
  uint64_t flushed_ns_ = 0;
  phost_recorder_totals totals_ = sized<phost_recorder_totals>();
};

}  // namespace phost
