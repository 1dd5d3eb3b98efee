#include "support/export_feed.hpp"

#include <map>
#include <phost/cxx/plugin.hpp>
#include <set>

#include "support/paths.hpp"

namespace phost::test {
namespace {

// The entry for a key. A new one gets its size and an id, which leaves gaps as the host's may.
template <class Key, class Struct>
Struct& interned(std::map<Key, Struct>& table, const Key& key) {
  const auto id = static_cast<uint32_t>(3 * table.size() + 1);
  return table.try_emplace(key, Struct{sizeof(Struct), id}).first->second;
}

class Tables {
 public:
  phost_export_event event(const FedEvent& fed) {
    phost_export_event event{sizeof event, fed.kind, fed.time_ns, fed.duration_ns, fed.weight};
    event.details = fed.details.c_str();
    event.cpu = fed.cpu;
    if (fed.kind == PHOST_EXPORT_LOST) {
      return event;
    }
    phost_export_type& type = interned(types_, fed.type);
    type.name = text(fed.type);
    type.unit = fed.type == "clock" || fed.type == "syscalls" ? PHOST_UNIT_NANOSECONDS : 0;
    phost_export_thread& thread = interned(threads_, {fed.tid, fed.comm});
    thread = {thread.size, thread.id, 7, fed.tid, text(fed.comm)};
    event.type = &type;
    event.thread = &thread;

    std::vector<std::vector<std::string>> sites;
    for (const std::string& name : fed.stack) {
      const bool inlined = name.starts_with('+');
      auto& names = inlined ? sites.back() : sites.emplace_back();
      names.insert(names.begin(), name.substr(inlined ? 1 : 0));
    }
    for (const auto& names : sites) {
      phost_export_stack& stack = interned(stacks_, {event.stack, site(names)});
      stack.site = site(names);
      stack.caller = std::exchange(event.stack, &stack);
    }
    return event;
  }

 private:
  const char* text(const std::string& value) { return texts_.insert(value).first->c_str(); }

  const phost_export_site* site(const std::vector<std::string>& names) {
    phost_export_site& site = interned(sites_, names);
    if (auto& frames = frames_[site.id]; frames.empty()) {
      for (const std::string& name : names) {
        frames.push_back({text(name), text(name + ".c"), static_cast<uint32_t>(name.size()),
                          &name != &names.back() ? 1U : 0U});
      }
      site.frames = frames.data();
      site.frame_count = frames.size();
      site.object = "/bin/app";
      site.offset = 0x1000 + site.id;
      site.build_id = {2, {0xab, 0x0c}};
    }
    return &site;
  }

  std::set<std::string> texts_;
  std::map<std::string, phost_export_type> types_;
  std::map<std::pair<int32_t, std::string>, phost_export_thread> threads_;
  std::map<std::vector<std::string>, phost_export_site> sites_;
  std::map<uint32_t, std::vector<phost_export_frame>> frames_;
  std::map<std::pair<const phost_export_stack*, const phost_export_site*>, phost_export_stack>
      stacks_;
};

}  // namespace

std::string exported(const std::string& format, const std::vector<FedEvent>& events,
                     const std::string& title, uint32_t flags) {
  struct Collector : phost_export_output {
    std::string bytes;
  } output{};
  output.size = sizeof(phost_export_output);
  output.title = title.c_str();
  output.flags = flags;
  output.write = [](phost_export_output* self, const void* data, uint64_t length) {
    static_cast<Collector*>(self)->bytes.append(static_cast<const char*>(data), length);
  };

  Tables tables;
  const auto& plugin = require<phost_export>(host(), PHOST_EXPORT_ID, format.c_str());
  void* instance = nullptr;
  check(plugin.open, &host(), &output, &instance);
  for (const FedEvent& fed : events) {
    const phost_export_event event = tables.event(fed);
    const phost_export_event* batch[] = {&event};
    check(plugin.add, instance, batch, 1);
  }
  check(plugin.finish, instance);
  plugin.close(instance);
  return output.bytes;
}

}  // namespace phost::test
