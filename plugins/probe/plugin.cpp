#include <phost/draft/arch_plugin.h>
#include <phost/draft/probe_abi.h>

#include <deque>
#include <phost/cxx/plugin.hpp>

#include "actions/actions.hpp"
#include "events/private_event.hpp"

namespace phost::probe {
namespace {

class Probes {
 public:
  explicit Probes(const phost_host& host) : host_(host), files_(host) {}

  void run(uint32_t action, phost_probe_options options, std::vector<std::string> words,
           phost_lines& out) {
    static constexpr void (*actions[])(const Job&) = {
        add_probes,     translate_probes, delete_probes,  list_probes,
        show_functions, show_lines,       show_variables, show_kernel_symbols};
    if (action - PHOST_PROBE_ADD >= std::size(actions)) {
      throw Error(PHOST_UNSUPPORTED, "the probe plugin is too old for this action");
    }
    // A translation is placed nowhere, so it can do no harm.
    options.flags |= action == PHOST_PROBE_TRANSLATE ? PHOST_PROBE_FORCE : 0;
    const Job job = {{host_, options, files_}, std::move(words), out};
    if ((action == PHOST_PROBE_ADD || action == PHOST_PROBE_DELETE || action == PHOST_PROBE_LIST) &&
        !job.has(PHOST_PROBE_DRY_RUN)) {
      PrivateEvent::sweep();
    }
    actions[action - PHOST_PROBE_ADD](job);
  }

  void prepare(const phost_probe_options& options, const char* definition,
               phost_prepared_probe& out) {
    const Context context = {host_, options, files_};
    latest_ = std::move(resolve(context, parse_definition(definition), Use::one_run).front());
    PrivateEvent::sweep();
    out = {.size = sizeof out,
           .at_return = latest_.at_return,
           .group = latest_.group.c_str(),
           .event = latest_.name.c_str()};
    if (context.has(PHOST_PROBE_AS_TRACEPOINT) ||
        std::ranges::any_of(latest_.probes, [](const Event::Probe& probe) {
          return !probe.fetches.empty() || probe.semaphore != 0;
        })) {
      out.tracepoint_group = private_.emplace_back(context, latest_).group().c_str();
      return;
    }
    sites_.clear();
    for (const Event::Probe& probe : latest_.probes) {
      sites_.push_back({probe.anchor.c_str(), probe.offset});
    }
    out.sites = sites_.data();
    out.site_count = sites_.size();
  }

 private:
  const phost_host& host_;
  symbols::DebugFiles files_;
  std::deque<PrivateEvent> private_;
  Event latest_{};
  std::vector<phost_probe_site> sites_;
};

constexpr phost_probes table = {
    .size = sizeof(phost_probes),
    .open = open_instance<Probes>,
    .run =
        [](void* instance, uint32_t action, const phost_probe_options* options,
           const char* const* words, uint64_t count, phost_lines* out, phost_error* error) {
          return guard(error, [&] {
            static_cast<Probes*>(instance)->run(action, *options, {words, words + count}, *out);
          });
        },
    .prepare =
        [](void* instance, const phost_probe_options* options, const char* definition,
           phost_prepared_probe* out, phost_error* error) {
          return guard(
              error, [&] { static_cast<Probes*>(instance)->prepare(*options, definition, *out); });
        },
    .close = close_instance<Probes>,
};
constexpr phost_interface provides[] = {{PHOST_PROBES_ID, "probe", &table}, {}};
constexpr const char* needs[] = {PHOST_ARCH_ID, PHOST_PROBE_ABI_ID, nullptr};

}  // namespace
}  // namespace phost::probe

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "probe",
    .version = PHOST_VERSION,
    .summary = "probes on functions, lines and markers, with variables from DWARF or BTF",
    .provides = phost::probe::provides,
    .needs = phost::probe::needs,
};
