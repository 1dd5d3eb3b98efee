// The BPF object, loaded for one request.
#pragma once

#include <phost/draft/perf_events.h>
#include <phost/draft/source.h>

#include <memory>
#include <string>
#include <vector>

#include "bpf/shared.h"

struct phost_bpf;

namespace phost::bpf {

// Nothing is pinned: the programs, maps and probes go when phost does, however it ends.
class Programs {
 public:
  // Loads only the programs that the request needs.
  Programs(const phost_host& host, const phost_source_request& request);
  Programs(const Programs&) = delete;
  Programs& operator=(const Programs&) = delete;
  ~Programs();

  void attach();
  // No new event begins after this.
  void stop();

  [[nodiscard]] int ring_fd() const;
  [[nodiscard]] size_t ring_size() const;
  [[nodiscard]] int blocked_calls_fd() const;
  [[nodiscard]] int totals_fd() const;
  // The kernel writes it at any time.
  [[nodiscard]] volatile state& shared_state() const;
  // How often the kernel passed over a program because it was already running on that processor.
  [[nodiscard]] uint64_t skipped_runs() const;

 private:
  void open_object(uint32_t cast_function);
  void choose_programs(bool has_prepare_exec);
  void size_maps();
  void load();
  void name_target();

  const phost_host& host_;
  const phost_source_request& request_;
  std::string image_;  // of the object, which libbpf reads in place
  std::unique_ptr<phost_bpf, void (*)(phost_bpf*)> object_;
  const phost_perf_events* perf_events_ = nullptr;
  std::vector<const phost_event_type*> attached_types_;
};

}  // namespace phost::bpf
