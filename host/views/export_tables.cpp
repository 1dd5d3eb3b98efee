#include "views/export_tables.hpp"

#include <phost/cxx/numbering.hpp>

#include "profile/names.hpp"
#include "text/escape.hpp"

namespace phost {
namespace {

// Unnamed code goes by its object, so that it forms one frame and not one for each address.
std::string function_name(const Site& site, const phost_location& location) {
  if (location.symbol != nullptr && *location.symbol != '\0') {
    return location.symbol;
  }
  const std::string object = short_object_name(site);
  return object.starts_with('[') ? object : "[" + object + "]";
}

template <class Table>
uint32_t next_id(const Table& table) {
  return static_cast<uint32_t>(table.size());
}

}  // namespace

const phost_export_type& ExportTables::type(const std::string& name, uint32_t unit) {
  const phost_export_type fresh{sizeof fresh, next_id(types_), text(name), unit};
  return types_.try_emplace(name, fresh).first->second;
}

const phost_export_thread& ExportTables::thread(const Event& event) {
  const uint32_t id = next_id(threads_);
  const auto [found, added] = threads_.try_emplace({event.pid, event.tid, comm_of(event)});
  if (added) {
    found->second = {sizeof(phost_export_thread), id, event.pid, event.tid, text(comm_of(event))};
  }
  return found->second;
}

const phost_export_stack* ExportTables::stack(const Event& event) {
  const StackTable::Id number = numbers_.intern(event.frames, event.time_ns);
  while (code_stacks_.size() <= number) {
    const StackTable::Id next = next_id(code_stacks_);
    code_stacks_.push_back(
        &add_stack(site(numbers_.site(next)), code_stacks_[numbers_.caller(next)]));
  }
  return code_stacks_[number];
}

const phost_export_stack& ExportTables::syscall_stack(const phost_export_stack* caller,
                                                      const std::string& name) {
  const NamedSite*& call = syscall_sites_[name];
  if (call == nullptr) {
    NamedSite& added = add_site({{text(name), ""}}, "[syscalls]");
    added.flags = PHOST_SITE_KERNEL;
    added.offset = added.id;
    call = &added;
  }
  const phost_export_stack*& stack = syscall_stacks_[{caller, call}];
  if (stack == nullptr) {
    stack = &add_stack(*call, caller);
  }
  return *stack;
}

const char* ExportTables::text(std::string_view raw) {
  return texts_.insert(printable(raw)).first->c_str();
}

const ExportTables::NamedSite& ExportTables::site(const Site& site) {
  const NamedSite*& known = slot(code_sites_, site.id);
  if (known != nullptr) {
    return *known;
  }
  std::vector<phost_export_frame> frames;
  frames.reserve(site.locations.size());
  for (const phost_location& location : site.locations) {
    frames.push_back({text(function_name(site, location)),
                      text(location.file != nullptr ? location.file : ""), location.line,
                      location.inlined});
  }
  NamedSite& added = add_site(std::move(frames), text(site.object_name()));
  added.flags = is_kernel(site) ? PHOST_SITE_KERNEL : 0;
  added.offset = site.offset;
  if (site.object != nullptr) {
    if (!build_ids_.contains(site.object)) {
      build_ids_[site.object] = symbolizer_.build_id(*site.object);
    }
    added.build_id = build_ids_[site.object];
  }
  return *(known = &added);
}

ExportTables::NamedSite& ExportTables::add_site(std::vector<phost_export_frame> frames,
                                                const char* object) {
  const phost_export_site site{.size = sizeof site,
                               .id = next_id(sites_),
                               .frames = frames.data(),
                               .frame_count = next_id(frames),
                               .object = object};
  return sites_.emplace_back(NamedSite{site, std::move(frames)});
}

const phost_export_stack& ExportTables::add_stack(const phost_export_site& site,
                                                  const phost_export_stack* caller) {
  return stacks_.emplace_back(
      phost_export_stack{sizeof(phost_export_stack), next_id(stacks_), &site, caller});
}

}  // namespace phost
