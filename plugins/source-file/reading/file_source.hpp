// Replaying a recording as phost.draft.source/1.
#pragma once

#include <phost/draft/source.h>

#include <set>

#include "deferred_samples.hpp"
#include "recording.hpp"
#include "restorer.hpp"

namespace phost::file {

class FileSource {
 public:
  FileSource(const phost_host& host, const phost_source_request& request, phost_source_info& info);

  void read(uint32_t wait_ms, phost_batch& batch);
  void stop() { stopped_ = true; }

 private:
  void replay(const Record& record);
  // With the chain, for those that it belongs to.
  void replay_deferred(int32_t tid, const perf::Deferral* chain = nullptr);
  void complete_from(size_t first, const Record& record);
  // Each returns false to drop the event.
  bool complete(const Record& record, phost_event& event);
  bool complete_sample(const Record& record, phost_event& event);
  bool make_syscall(const EventType& type, const Restorer::Extras& extras, phost_event& event);
  [[nodiscard]] bool is_wanted(const phost_abi* abi, uint32_t number) const;
  void add_build_id(phost_event& mapping);
  [[nodiscard]] bool is_running_kernel() const;
  void read_inode_generation(const Record& record, phost_event& mapping) const;
  void add_unplaced_loss();

  const phost_host& host_;
  const phost_source_request& request_;
  Recording recording_;
  Restorer restorer_;
  DeferredSamples deferred_;
  perf::EventBuffer buffer_;
  std::vector<const phost_event_type*> types_;
  std::vector<std::string> description_;
  std::vector<const char*> description_lines_;
  std::set<std::pair<const phost_abi*, uint32_t>> planned_;
  std::set<int32_t> entry_skipped_;  // threads in a call that is not wanted
  std::map<std::string, phost_build_id, std::less<>> build_ids_;
  phost_build_id kernel_id_{};
  size_t build_ids_seen_ = 0;
  uint64_t placed_loss_ = 0;
  uint64_t total_loss_ = 0;
  uint64_t newest_ = 0;
  bool stopped_ = false;
};

}  // namespace phost::file
