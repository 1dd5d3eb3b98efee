// The instance of phost.draft.source/1.
#pragma once

#include "duplicate_filter.hpp"
#include "open_events.hpp"
#include "procfs/snapshot.hpp"
#include "target_filter.hpp"

namespace phost::perf {

class PerfSource {
 public:
  PerfSource(const phost_host& host, const phost_source_request& request, phost_source_info& info);

  void read(uint32_t wait_ms, phost_batch& batch);
  void stop();

 private:
  void deliver(const RingSet::Record& record);
  bool admits(const phost_event& event, const RingSet::Record& record);
  void report_last_losses();
  void note_lost_changes() const;

  const phost_host& host_;
  bool wants_changes_;
  std::vector<const phost_event_type*> types_;
  RecordDecoder decoder_;
  RingSet rings_;
  OpenEvents events_;
  TargetFilter target_;
  DuplicateFilter duplicates_;
  std::unique_ptr<procfs::Snapshot> snapshot_;
  bool snapshot_given_ = false;
  EventBuffer buffer_;
  uint64_t reported_lost_ = 0;
  bool stopped_ = false;
};

}  // namespace phost::perf
