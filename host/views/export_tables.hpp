// The interned types, threads, sites and stacks of phost/export.h.
#pragma once

#include <phost/export.h>

#include <deque>
#include <map>
#include <string>
#include <unordered_set>

#include "pipeline/event.hpp"
#include "profile/stack_table.hpp"

namespace phost {

// All that it returns lives as long as it does.
class ExportTables {
 public:
  explicit ExportTables(Symbolizer& symbolizer) : symbolizer_(symbolizer), numbers_(symbolizer) {}

  const phost_export_type& type(const std::string& name, uint32_t unit);
  const phost_export_thread& thread(const Event& event);
  // Null if the event has no frames.
  const phost_export_stack* stack(const Event& event);
  // The stack of a syscall that `caller`, which may be null, made.
  const phost_export_stack& syscall_stack(const phost_export_stack* caller,
                                          const std::string& name);

 private:
  struct NamedSite : phost_export_site {
    std::vector<phost_export_frame> storage;
  };

  const char* text(std::string_view raw);
  const NamedSite& site(const Site& site);
  NamedSite& add_site(std::vector<phost_export_frame> frames, const char* object);
  const phost_export_stack& add_stack(const phost_export_site& site,
                                      const phost_export_stack* caller);

  Symbolizer& symbolizer_;
  StackTable numbers_;
  std::unordered_set<std::string> texts_;
  std::map<std::string, phost_export_type> types_;
  std::map<std::tuple<int32_t, int32_t, std::string>, phost_export_thread> threads_;
  std::deque<NamedSite> sites_;
  std::deque<phost_export_stack> stacks_;
  std::map<const phost_object*, phost_build_id> build_ids_;
  std::vector<const NamedSite*> code_sites_;                        // by the symbolizer's id
  std::vector<const phost_export_stack*> code_stacks_ = {nullptr};  // by number
  std::map<std::string, const NamedSite*> syscall_sites_;
  std::map<std::pair<const phost_export_stack*, const NamedSite*>, const phost_export_stack*>
      syscall_stacks_;
};

}  // namespace phost
