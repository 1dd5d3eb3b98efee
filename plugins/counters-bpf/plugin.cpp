#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/magic.h>
#include <phost/draft/cgroup_counters.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <memory>
#include <phost/cxx/plugin.hpp>
#include <span>
#include <vector>

#include "bpf/shared.h"
#include "cgroups.skel.inc"

namespace phost {
namespace {

void require_success(int result, const char* attempt) {
  if (result < 0) {
    throw os_error(std::string("cannot ") + attempt + " for --bpf-counters", -result,
                   result == -EPERM ? "run as root, or leave out --bpf-counters"
                                    : "leave out --bpf-counters, which needs Linux 5.15");
  }
}

uint64_t cgroup_id(const char* folder) {
  struct statfs system{};
  struct stat status{};
  if (statfs(folder, &system) != 0 || stat(folder, &status) != 0) {
    throw os_error(std::string("cannot examine ") + folder);
  }
  if (system.f_type != CGROUP2_SUPER_MAGIC) {
    throw Error(PHOST_UNSUPPORTED, std::string(folder) + " is not in the cgroup2 hierarchy",
                "leave out --bpf-counters");
  }
  return status.st_ino;
}

class CgroupCounters {
 public:
  explicit CgroupCounters(const phost_host& /*host*/) {
    libbpf_set_print(nullptr);
    object_.reset(phost_cgroups__open());
    require_success(object_ ? 0 : -errno, "open the program");
    const int cpus = libbpf_num_possible_cpus();
    require_success(cpus, "count the processors");
    row_lengths_.resize(cpus);
  }

  void watch(std::span<const phost_cpu_event> events, std::span<const char* const> cgroups) {
    std::ranges::transform(cgroups, std::back_inserter(cgroups_), cgroup_id);
    for (const phost_cpu_event& event : events) {
      slots_.push_back({static_cast<uint32_t>(event.cpu), row_lengths_.at(event.cpu)++});
    }
    width_ = std::ranges::max(row_lengths_);
    const auto& maps = object_->maps;
    *const_cast<uint32_t*>(&object_->rodata->events_per_cpu) = width_;
    bpf_map__set_max_entries(maps.events, width_ * row_lengths_.size());
    bpf_map__set_max_entries(maps.previous, width_ * row_lengths_.size());
    bpf_map__set_max_entries(maps.totals, width_ * cgroups_.size());
    require_success(phost_cgroups__load(object_.get()), "load the program");

    for (size_t i = 0; i < events.size(); ++i) {
      const uint32_t slot = slots_[i].cpu * width_ + slots_[i].event;
      require_success(bpf_map_update_elem(bpf_map__fd(maps.events), &slot, &events[i].fd, BPF_ANY),
                      "pass on an event");
    }
    const std::vector<phost_raw_count> zeros(row_lengths_.size());
    for (const uint64_t cgroup : cgroups_) {
      for (total_key key{cgroup, 0}; key.event < width_; ++key.event) {
        require_success(bpf_map_update_elem(bpf_map__fd(maps.totals), &key, zeros.data(), BPF_ANY),
                        "add a cgroup");
      }
    }
    require_success(phost_cgroups__attach(object_.get()), "attach the program");
  }

  void read(phost_raw_count* out) const {
    account_for_running_tasks();
    const size_t cpus = row_lengths_.size();
    std::vector<phost_raw_count> totals(width_ * cpus);
    for (const uint64_t cgroup : cgroups_) {
      for (total_key key{cgroup, 0}; key.event < width_; ++key.event) {
        require_success(
            bpf_map_lookup_elem(bpf_map__fd(object_->maps.totals), &key, &totals[key.event * cpus]),
            "read the counts");
      }
      for (const Slot& slot : slots_) {
        *out++ = totals[slot.event * cpus + slot.cpu];
      }
    }
  }

 private:
  struct Slot {
    uint32_t cpu;
    uint32_t event;
  };
  static_assert(sizeof(phost_raw_count) == sizeof(bpf_perf_event_value));

  // A test run interrupts the processor, so the program sees the task that is running there.
  void account_for_running_tasks() const {
    for (uint32_t cpu = 0; cpu < row_lengths_.size(); ++cpu) {
      bpf_test_run_opts run{.sz = sizeof run, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu};
      if (row_lengths_[cpu] != 0) {
        const int result = bpf_prog_test_run_opts(bpf_program__fd(object_->progs.on_switch), &run);
        require_success(result == -ENXIO ? 0 : result, "run the program");  // ENXIO: now offline
      }
    }
  }

  std::unique_ptr<phost_cgroups, void (*)(phost_cgroups*)> object_{nullptr, phost_cgroups__destroy};
  std::vector<uint32_t> row_lengths_;  // how many events each possible processor has
  uint32_t width_ = 0;
  std::vector<Slot> slots_;
  std::vector<uint64_t> cgroups_;
};

constexpr phost_cgroup_counters table = {
    .size = sizeof(phost_cgroup_counters),
    .open = open_instance<CgroupCounters>,
    .watch =
        [](void* instance, const phost_cpu_event* events, uint64_t event_count,
           const char* const* cgroups, uint64_t cgroup_count, phost_error* error) {
          return guard(error, [&] {
            static_cast<CgroupCounters*>(instance)->watch({events, event_count},
                                                          {cgroups, cgroup_count});
          });
        },
    .read =
        [](void* instance, phost_raw_count* totals, phost_error* error) {
          return guard(error, [&] { static_cast<CgroupCounters*>(instance)->read(totals); });
        },
    .close = close_instance<CgroupCounters>,
};

constexpr phost_interface provides[] = {{PHOST_CGROUP_COUNTERS_ID, "bpf", &table}, {}};

}  // namespace
}  // namespace phost

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "counters-bpf",
    .version = PHOST_VERSION,
    .summary = "one set of counters for many cgroups, through BPF",
    .provides = phost::provides,
};
