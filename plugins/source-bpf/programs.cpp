#include "programs.hpp"

#include <bpf/bpf.h>
#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <phost/cxx/descriptor.hpp>
#include <phost/cxx/plugin.hpp>
#include <span>

#include "kernel_types.hpp"
#include "programs.skel.inc"
#include "settings.hpp"

namespace phost::bpf {
namespace {

constexpr uint32_t most_blocked_calls = 1 << 15;
constexpr uint32_t most_totals = 1 << 15;

Error refusal(const std::string& attempt, int number) {
  const Error failure = os_error(attempt, number);
  // The verifier rejects a program with EACCES.
  if (number == EPERM) {
    return failure.with_remedy(
        "run as root or with CAP_BPF and CAP_PERFMON, or trace syscalls with --plugin "
        "source-ptrace");
  }
  return {PHOST_UNSUPPORTED, failure.what(),
          "BPF tracing needs Linux 5.15 or later; --plugin source-ptrace works without it, and "
          "PHOST_BPF_LOG=1 shows the kernel's reasons"};
}

// Asks first, as loading does much work before the kernel gets to refuse.
void require_permission() {
  const Descriptor map(bpf_map_create(BPF_MAP_TYPE_CGROUP_ARRAY, nullptr, 4, 4, 1, nullptr));
  if (!map && (errno == EPERM || errno == ENOSYS)) {
    throw refusal("cannot use BPF", errno);
  }
}

std::map<int32_t, uint32_t> roles_of_ids(const phost_target& target) {
  std::map<int32_t, uint32_t> roles;
  for (const auto& [ids, role] :
       {std::pair{target.pids, ID_PROCESS}, std::pair{target.tids, ID_THREAD},
        std::pair{target.excluded_pids, ID_EXCLUDED}}) {
    for (const int32_t id : std::span(ids.ids, ids.count)) {
      roles[id] |= role;
    }
  }
  return roles;
}

}  // namespace

Programs::Programs(const phost_host& host, const phost_source_request& request)
    : host_(host), request_(request), object_(nullptr, phost_bpf__destroy) {
  if (std::getenv("PHOST_BPF_LOG") == nullptr) {
    libbpf_set_print(nullptr);
  }
  require_permission();
  const std::optional<KernelTypes> types = read_kernel_types();
  open_object(types ? types->casts.function : 0);
  const config settings = make_config(request, types);
  std::memcpy(const_cast<config*>(&object_->rodata->config), &settings, sizeof settings);
  choose_programs(types && types->has_prepare_exec);
  size_maps();
  load();
  fill_tables(request, object_->bss->tables);
  name_target();
}

Programs::~Programs() {
  for (const phost_event_type* type : attached_types_) {
    perf_events_->detach_program(type);
  }
}

void Programs::open_object(uint32_t cast_function) {
  size_t size = 0;
  const auto* original = static_cast<const char*>(phost_bpf__elf_bytes(&size));
  image_.assign(original, size);
  const bpf_insn placeholder{.code = BPF_JMP | BPF_CALL, .imm = CAST_PLACEHOLDER};
  const bpf_insn cast{.code = BPF_JMP | BPF_CALL,
                      .src_reg = BPF_PSEUDO_KFUNC_CALL,
                      .imm = static_cast<int32_t>(cast_function)};
  const auto bytes_of = [](const bpf_insn& instruction) {
    return std::string_view(reinterpret_cast<const char*>(&instruction), sizeof instruction);
  };
  for (size_t at = 0;
       cast_function != 0 && (at = image_.find(bytes_of(placeholder), at)) != std::string::npos;) {
    image_.replace(at, sizeof cast, bytes_of(cast));
  }

  // What phost_bpf__open does, but for the image.
  object_.reset(static_cast<phost_bpf*>(calloc(1, sizeof(phost_bpf))));
  if (!object_ || phost_bpf__create_skeleton(object_.get()) != 0) {
    throw std::bad_alloc();
  }
  object_->skeleton->data = image_.data();
  if (const int result = bpf_object__open_skeleton(object_->skeleton, nullptr); result != 0) {
    throw refusal("cannot open the BPF programs", -result);
  }
}

void Programs::choose_programs(bool has_prepare_exec) {
  const auto has_samples = [&](uint32_t kind) {
    return std::ranges::any_of(
        std::span(request_.samples, request_.sample_count),
        [&](const phost_sample_request& sample) { return sample.type->kind == kind; });
  };
  const auto& settings = object_->rodata->config;
  const bool captures = (request_.feeds & PHOST_FEED_SYSCALLS) != 0;
  const bool syscalls = captures || settings.counts_totals != 0;
  const auto& programs = object_->progs;
  bpf_program__set_autoload(programs.on_entry, syscalls);
  bpf_program__set_autoload(programs.on_exit, captures);
  bpf_program__set_autoload(programs.on_counted_exit, settings.counts_totals != 0);
  bpf_program__set_autoload(programs.capture, captures);
  bpf_program__set_autoload(programs.on_prepare_exec, captures && has_prepare_exec);
  bpf_program__set_autoload(
      programs.on_begin_exec,
      captures && !has_prepare_exec && access("/sys/bus/event_source/devices/kprobe", F_OK) == 0);
  bpf_program__set_autoload(programs.on_signal, (settings.sends_signals | settings.syscall_stacks |
                                                 settings.sample_stacks) != 0);
  bpf_program__set_autoload(programs.on_user_probe, has_samples(PHOST_TYPE_PROBE));
  bpf_program__set_autoload(programs.on_counter, has_samples(PHOST_TYPE_COUNTER));
}

void Programs::size_maps() {
  const auto& settings = object_->rodata->config;
  const auto& maps = object_->maps;
  const bool needs_scratch = bpf_program__autoload(object_->progs.on_entry);
  bpf_map__set_max_entries(maps.ring, settings.ring_size);
  bpf_map__set_max_entries(maps.scratches,
                           needs_scratch ? libbpf_num_possible_cpus() * MOMENTS : 1);
  bpf_map__set_max_entries(maps.ids, roles_of_ids(*request_.target).size() + 1);
  bpf_map__set_max_entries(maps.blocked_calls,
                           settings.target_kind == PHOST_TARGET_ATTACH ? most_blocked_calls : 1);
  bpf_map__set_max_entries(maps.totals, settings.counts_totals != 0 ? most_totals : 1);
}

void Programs::load() {
  if (const int result = phost_bpf__load(object_.get()); result != 0) {
    throw refusal("cannot load the BPF programs", -result);
  }
  const int index = 0;
  const int capture = bpf_program__fd(object_->progs.capture);
  if (bpf_program__autoload(object_->progs.capture) &&
      bpf_map_update_elem(bpf_map__fd(object_->maps.capturer), &index, &capture, BPF_ANY) != 0) {
    throw refusal("cannot link the BPF programs", errno);
  }
}

void Programs::name_target() {
  const phost_target& target = *request_.target;
  for (const auto& [id, roles] : roles_of_ids(target)) {
    if (bpf_map_update_elem(bpf_map__fd(object_->maps.ids), &id, &roles, BPF_ANY) != 0) {
      throw refusal("cannot name the target to BPF", errno);
    }
  }
  if (target.cgroup != nullptr) {
    const Descriptor folder(open(target.cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const int index = 0;
    const int fd = folder.get();
    if (!folder ||
        bpf_map_update_elem(bpf_map__fd(object_->maps.cgroup), &index, &fd, BPF_ANY) != 0) {
      throw os_error(std::string("cannot filter by the cgroup ") + target.cgroup, errno,
                     "name a cgroup of the version 2 hierarchy");
    }
  }
  shared_state().phase = target.kind == PHOST_TARGET_WORKLOAD ? PHASE_HELD : PHASE_RUNNING;
}

void Programs::attach() {
  if (const int result = phost_bpf__attach(object_.get()); result != 0) {
    throw refusal("cannot attach the BPF programs", -result);
  }
  // Only now, so that no thread is followed whose forks and end would go unseen.
  shared_state().adopts = 1;
  for (uint64_t i = 0; i < request_.sample_count; ++i) {
    if (perf_events_ == nullptr) {
      perf_events_ = &require<phost_perf_events>(host_, PHOST_PERF_EVENTS_ID);
    }
    const phost_event_type* type = request_.samples[i].type;
    const bpf_program* program =
        type->kind == PHOST_TYPE_PROBE ? object_->progs.on_user_probe : object_->progs.on_counter;
    check(perf_events_->attach_program, type, request_.target, bpf_program__fd(program), i);
    attached_types_.push_back(type);
  }
}

void Programs::stop() { shared_state().stopped = 1; }

int Programs::ring_fd() const { return bpf_map__fd(object_->maps.ring); }
size_t Programs::ring_size() const { return object_->rodata->config.ring_size; }
int Programs::blocked_calls_fd() const { return bpf_map__fd(object_->maps.blocked_calls); }
int Programs::totals_fd() const { return bpf_map__fd(object_->maps.totals); }
volatile state& Programs::shared_state() const { return object_->bss->state; }

uint64_t Programs::skipped_runs() const {
  uint64_t skipped = 0;
  for (bpf_program* program = nullptr;
       (program = bpf_object__next_program(object_->obj, program)) != nullptr;) {
    bpf_prog_info info{};
    uint32_t size = sizeof info;
    if (bpf_program__autoload(program) &&
        bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size) == 0) {
      skipped += info.recursion_misses;
    }
  }
  return skipped;
}

}  // namespace phost::bpf
