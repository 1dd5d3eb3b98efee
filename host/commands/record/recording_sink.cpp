#include "commands/record/recording_sink.hpp"

namespace phost {
namespace {

// The most that a killed run loses. Flushing more often would spoil the compression.
constexpr uint64_t flush_interval_ns = 100'000'000;

}  // namespace

RecordingSink::RecordingSink(const phost_host& host, const phost_recorder_options& options,
                             uint64_t most_bytes)
    : recorder_(require<phost_recorder>(host, PHOST_RECORDER_ID)), most_bytes_(most_bytes) {
  check(recorder_.open, &host, &options, &instance_);
}

bool RecordingSink::consume(const Event& event) {
  check(recorder_.write, instance_, &event, event.frames.data(),
        static_cast<uint32_t>(event.frames.size()), event.stack_end);
  return recorder_.written_bytes(instance_) < most_bytes_;
}

void RecordingSink::idle(uint64_t time_ns) {
  if (time_ns - flushed_ns_ >= flush_interval_ns) {
    flushed_ns_ = time_ns;
    check(recorder_.flush, instance_);
  }
}

void RecordingSink::finish() { check(recorder_.finish, instance_, &totals_); }

}  // namespace phost
