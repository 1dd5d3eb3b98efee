#include "pipeline/sources.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plugins/packages.hpp"

namespace phost {
namespace {

const phost_source& table_of(const phost_interface* source) {
  return *static_cast<const phost_source*>(source->table);
}

std::vector<const phost_interface*> candidates(Registry& registry, const char* only) {
  if (only != nullptr) {
    return {&registry.find_interface(PHOST_SOURCE_ID, only)};
  }
  std::vector<const phost_interface*> found = registry.all(PHOST_SOURCE_ID);
  const phost_interface* named = registry.named(PHOST_SOURCE_ID);
  std::ranges::stable_sort(found, std::greater(), [&](const phost_interface* source) {
    return source == named ? INT32_MAX : table_of(source).priority;
  });
  return found;
}

// The feeds that a source would take over. Signals, statuses and a recording's syscalls come from
// whichever source has the syscalls or the file, and are no reason to open another.
uint32_t share_of(const phost_source& source, uint32_t wanted, bool takes_samples) {
  if ((wanted & PHOST_FEED_RECORDING) != 0) {
    return (source.feeds & PHOST_FEED_RECORDING) != 0 ? wanted : 0;
  }
  const uint32_t share = wanted & source.feeds;
  const uint32_t reasons = source.stops_threads != 0
                               ? PHOST_FEED_SYSCALLS
                               : PHOST_FEED_SYSCALLS | PHOST_FEED_MAPPINGS | PHOST_FEED_SWITCHES;
  return takes_samples || (share & reasons) != 0 ? share : 0;
}

}  // namespace

Sources::~Sources() {
  for (const Open& source : open_) {
    source.table->close(source.instance);
  }
}

void Sources::open(Registry& registry, const phost_source_request& request, const char* only) {
  uint32_t feeds = request.feeds;
  std::vector<phost_sample_request> samples(request.samples,
                                            request.samples + request.sample_count);
  std::optional<Error> refusal;
  const char* substitute = nullptr;

  for (const phost_interface* candidate : candidates(registry, only)) {
    const phost_source& table = table_of(candidate);
    Open source{.table = &table, .request = request};
    std::vector<phost_sample_request> others;
    for (const phost_sample_request& sample : samples) {
      (table.accepts != nullptr && table.accepts(&sample) != 0 ? source.samples : others)
          .push_back(sample);
    }
    const uint32_t share = share_of(table, feeds, !source.samples.empty());
    if (share == 0 && source.samples.empty()) {
      continue;
    }
    Open& opening = open_.emplace_back(std::move(source));
    opening.request.feeds = (share & PHOST_FEED_TOTALS) != 0 ? share & ~PHOST_FEED_SYSCALLS : share;
    opening.request.samples = opening.samples.data();
    opening.request.sample_count = opening.samples.size();
    opening.info.wake_fd = -1;
    try {
      check(table.open, &registry, &opening.request, &opening.instance, &opening.info);
    } catch (const Error& failure) {
      open_.pop_back();
      if (candidate == registry.named(PHOST_SOURCE_ID) || (feeds & PHOST_FEED_RECORDING) != 0 ||
          (failure.status() != PHOST_NOT_PERMITTED && failure.status() != PHOST_UNSUPPORTED)) {
        throw;
      }
      refusal = refusal ? failure.context(fmt::format("{}; and", refusal->what())) : failure;
      continue;
    }
    substitute = refusal ? candidate->name : nullptr;
    feeds &= ~(share | ((share & PHOST_FEED_SYSCALLS) != 0 ? PHOST_FEED_TOTALS : 0));
    samples = std::move(others);
  }

  if (!samples.empty() || (feeds & ~(PHOST_FEED_SIGNALS | PHOST_FEED_STATUS)) != 0 ||
      open_.empty()) {
    const std::string advice =
        install_advice(registry, (feeds & PHOST_FEED_RECORDING) != 0 ? "source-file" : "source-");
    if (!refusal) {
      throw Error(PHOST_UNSUPPORTED, "no source plugin can deliver these events",
                  advice.empty() ? "'phost plugins' shows what is installed" : advice);
    }
    throw refusal->with_remedy(refusal->remedy() + (advice.empty() ? "" : "; or " + advice));
  }
  if (substitute != nullptr) {
    const std::string_view causes = refusal->what();
    registry.tell(
        fmt::format("{}; using {} instead", causes.substr(0, causes.find("; and")), substitute));
  }
}

uint64_t Sources::Open::earliest_ns() const {
  if (has_event()) {
    return batch.events[next]->time_ns;
  }
  return batch.finished != 0 ? UINT64_MAX : batch.horizon_ns;
}

uint64_t Sources::drain(uint64_t time_ns, uint32_t wait_ms,
                        const std::function<bool(const phost_event&)>& deliver) {
  uint64_t delivered = 0;
  while (true) {
    Open* first = nullptr;
    uint64_t others_ns = UINT64_MAX;
    for (Open& source : open_) {
      if (!source.has_event() && source.batch.finished != 0) {
        continue;
      }
      if (first == nullptr || source.earliest_ns() < first->earliest_ns()) {
        others_ns = first != nullptr ? first->earliest_ns() : others_ns;
        first = &source;
      } else {
        others_ns = std::min(others_ns, source.earliest_ns());
      }
    }
    if (first == nullptr || (time_ns != UINT64_MAX && first->earliest_ns() >= time_ns)) {
      return delivered;
    }
    if (!first->has_event()) {
      const uint64_t before_ns = first->batch.horizon_ns;
      first->batch = sized<phost_batch>();
      first->next = 0;
      const bool waits =
          first->table->stops_threads != 0 || (first->request.feeds & PHOST_FEED_RECORDING) != 0;
      check(first->table->read, first->instance, waits ? wait_ms : 0, &first->batch);
      // Asking again at once would only spin, unless another source can now go first.
      if (!first->has_event() && first->earliest_ns() < std::max(before_ns + 1, others_ns)) {
        return delivered;
      }
    }
    while (first->has_event() && first->earliest_ns() <= others_ns) {
      ++delivered;
      if (!deliver(*first->batch.events[first->next++])) {
        return delivered;
      }
    }
  }
}

void Sources::stop() {
  for (const Open& source : open_) {
    source.table->stop(source.instance);
  }
}

uint64_t Sources::horizon_ns() const {
  uint64_t horizon = UINT64_MAX;
  for (const Open& source : open_) {
    horizon = std::min(horizon, source.earliest_ns());
  }
  return horizon;
}

bool Sources::finished() const {
  return std::ranges::all_of(
      open_, [](const Open& source) { return source.batch.finished != 0 && !source.has_event(); });
}

bool Sources::stops_threads() const {
  return std::ranges::any_of(open_, [](const Open& source) {
    return source.table->stops_threads != 0 && source.batch.finished == 0;
  });
}

std::vector<int> Sources::wake_fds() const {
  std::vector<int> fds;
  fds.reserve(open_.size());
  for (const Open& source : open_) {
    fds.push_back(source.info.wake_fd);
  }
  return fds;
}

}  // namespace phost
