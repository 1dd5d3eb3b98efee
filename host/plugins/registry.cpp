#include "plugins/registry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "plugins/packages.hpp"
#include "plugins/plugin_file.hpp"
#include "plugins/trust.hpp"
#include "text/escape.hpp"

namespace phost {
namespace {

struct Family {
  std::string_view id;
  std::string_view prefix;  // of the files that provide it
};

constexpr Family families[] = {
    {"phost.draft.arch/1", "arch-"},
    {"phost.decoders/1", "beauty"},
    {"phost.export/1", "export-"},
    {"phost.draft.source/1", "source-"},
    {"phost.draft.symbols/1", "symbols"},
    {"phost.unwinder/1", "unwind-"},
    {"phost.draft.cgroup-counters/1", "counters-bpf"},
    {"phost.draft.counters/1", "source-perf"},
    {"phost.draft.event-list/1", "source-perf"},
    {"phost.draft.metric-list/1", "metrics"},
    {"phost.draft.metrics/1", "metrics"},
    {"phost.draft.browser/1", "browser"},
    {"phost.draft.listing/1", "annotate"},
    {"phost.draft.perf-events/1", "source-perf"},
    {"phost.draft.probe-abi/1", "arch-"},
    {"phost.draft.probes/1", "probe"},
    {"phost.draft.recorder/1", "source-file"},
    {"phost.draft.recording-tools/1", "source-file"},
    {"phost.draft.function-tracer/1", "source-ftrace"},
    {"phost.draft.workload/1", "self-tests"},
};

// Empty for an interface that any file may provide.
std::string_view prefix_of(std::string_view id) {
  const auto* found = std::ranges::find(families, id, &Family::id);
  return found != std::end(families) ? found->prefix : "";
}

// The name that a plugin has by convention, such as "unwind-dwarf".
std::string expected_file(std::string_view id, const char* name) {
  const std::string prefix(prefix_of(id));
  return name != nullptr && prefix.ends_with('-') ? prefix + name : prefix;
}

const phost_interface* offered_by(const Registry::Entry& entry, std::string_view id,
                                  const char* name) {
  if (entry.plugin == nullptr) {
    return nullptr;
  }
  for (const phost_interface* offered = entry.plugin->provides; offered->id != nullptr; ++offered) {
    if (offered->id == id && (name == nullptr || std::string_view(name) == offered->name)) {
      return offered;
    }
  }
  return nullptr;
}

Registry& self(const phost_host* host) {
  return *static_cast<Registry*>(const_cast<phost_host*>(host));
}

}  // namespace

Registry::Registry(const std::vector<std::string>& folders) : phost_host(sized<phost_host>()) {
  version = PHOST_HOST_VERSION;
  find = [](const phost_host* host, const char* id, const char* name, const void** table,
            phost_error* error) {
    return guard(error, [&] { *table = self(host).find_interface(id, name).table; });
  };
  enumerate = [](const phost_host* host, const char* id, uint32_t index) {
    const auto found = self(host).all(id);
    return index < found.size() ? found[index] : nullptr;
  };
  setting = [](const phost_host* host, const char* key) {
    const std::scoped_lock lock(self(host).mutex_);
    const auto found = self(host).settings_.find(key);
    return found != self(host).settings_.end() ? found->second.c_str() : nullptr;
  };
  note = [](const phost_host* host, const char* message) { self(host).tell(message); };

  for (const std::string& folder : folders) {
    folders_ += (folders_.empty() ? "" : ", ") + folder;
    std::set<std::filesystem::path> files;
    std::error_code absent;
    for (const auto& file : std::filesystem::directory_iterator(folder, absent)) {
      files.insert(file.path());
    }
    for (const auto& file : files) {
      if (file.extension() == ".so" && installed_.insert(file.stem().string()).second) {
        entries_.push_back({file.stem().string(), file.string()});
      }
    }
  }
}

bool Registry::is_searched(std::string_view name, std::string_view id) {
  return name.starts_with(prefix_of(id)) ||
         std::ranges::none_of(
             families, [&](const Family& family) { return name.starts_with(family.prefix); });
}

const phost_plugin& Registry::add(const std::string& name_or_path) {
  const std::scoped_lock lock(mutex_);
  Entry entry;
  if (name_or_path.contains('/') || name_or_path.ends_with(".so")) {
    // The user chose this file, so its ownership is not examined.
    entry = {std::filesystem::path(name_or_path).stem().string(), name_or_path, true};
  } else if (const Entry* found = entry_called(name_or_path)) {
    entry = *found;
  } else {
    const std::string advice = install_advice(*this, name_or_path);
    throw Error(
        PHOST_BAD_INPUT, fmt::format("no plugin '{}' in {}", name_or_path, folders_),
        advice.empty() ? "install it, give its path, or choose one of: " + installed("") : advice);
  }
  load(entry);
  if (entry.failure) {
    throw Error(*entry.failure);
  }
  entry.named = true;
  std::erase_if(entries_, [&](const Entry& other) { return other.name == entry.name; });
  return *entries_.emplace_back(std::move(entry)).plugin;
}

std::vector<const phost_interface*> Registry::all(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  std::vector<const phost_interface*> found;
  for (Entry& entry : entries_) {
    if (is_searched(entry.name, id)) {
      load(entry);
      if (entry.failure) {
        tell(fmt::format("{}; {}", entry.failure->what(), entry.failure->remedy()));
      }
    }
    if (entry.plugin == nullptr) {
      continue;
    }
    const bool is_own = !entry.named && entry.name == prefix_of(id);
    auto place = is_own ? found.begin() : found.end();
    for (const phost_interface* each = entry.plugin->provides; each->id != nullptr; ++each) {
      if (each->id == id) {
        place = found.insert(place, each) + 1;
      }
    }
  }
  return found;
}

const phost_interface* Registry::named(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  for (auto entry = entries_.rbegin(); entry != entries_.rend() && entry->named; ++entry) {
    if (const phost_interface* offered = offered_by(*entry, id, nullptr)) {
      return offered;
    }
  }
  return nullptr;
}

const std::deque<Registry::Entry>& Registry::load_all() {
  const std::scoped_lock lock(mutex_);
  std::ranges::for_each(entries_, load);
  return entries_;
}

void Registry::set(const std::string& key, const std::string& value) {
  const std::scoped_lock lock(mutex_);
  settings_[key] = value;
}

void Registry::tell(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (told_.insert(message).second) {
    std::fputs(fmt::format("phost: {}\n", printable(message)).c_str(), stderr);
  }
}

const phost_interface& Registry::find_interface(std::string_view id, const char* name) {
  const std::scoped_lock lock(mutex_);
  // Named plugins are loaded already and come last, so they win.
  if (Entry* expected = entry_called(expected_file(id, name))) {
    load(*expected);
  }
  for (const bool search : {false, true}) {
    for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
      if (search && is_searched(entry->name, id)) {
        load(*entry);
      }
      if (const phost_interface* offered = offered_by(*entry, id, name)) {
        return *offered;
      }
    }
  }
  fail_to_find(id, name);
}

void Registry::fail_to_find(std::string_view id, const char* name) {
  const std::string expected = expected_file(id, name);
  if (const Entry* entry = entry_called(expected); entry != nullptr && entry->failure) {
    throw Error(*entry->failure);
  }
  std::string remedy = install_advice(*this, expected);
  if (remedy.empty()) {
    remedy = "install a plugin that does";
  }
  if (const std::string others = installed(prefix_of(id)); !others.empty()) {
    remedy += "; these are installed: " + others;
  }
  throw Error(PHOST_UNSUPPORTED,
              fmt::format("no plugin in {} provides {}{}", folders_, id,
                          name != nullptr ? fmt::format(" '{}'", name) : ""),
              remedy);
}

std::string Registry::installed(std::string_view prefix) const {
  std::string names;
  for (const Entry& entry : entries_) {
    if (entry.name.starts_with(prefix)) {
      names += (names.empty() ? "" : ", ") + entry.name;
    }
  }
  return names;
}

Registry::Entry* Registry::entry_called(std::string_view name) {
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  return found != entries_.end() ? &*found : nullptr;
}

void Registry::load(Entry& entry) {
  if (entry.plugin != nullptr || entry.failure) {
    return;
  }
  try {
    entry.plugin =
        &load_plugin_file(!entry.named && privileged() ? require_trusted(entry.path) : entry.path);
  } catch (const Error& failure) {
    entry.failure = failure.context("cannot load the plugin " + entry.path);
  }
}

}  // namespace phost
