// The plugins of this run, and the phost_host through which they find each other.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <phost/cxx/plugin.hpp>
#include <set>
#include <string>
#include <vector>

namespace phost {

// Loads a plugin only when an interface is asked for that its file name suggests: "unwind-fp.so"
// stays unloaded while a source is being looked for. A file with no known prefix could provide
// anything, so it is loaded at the first look-up.
class Registry : public phost_host {
 public:
  struct Entry {
    std::string name;  // the file's, without ".so"
    std::string path;
    bool named = false;  // by the user, with --plugin
    const phost_plugin* plugin = nullptr;
    std::optional<Error> failure;
  };

  // Earlier folders hide plugins of the same name in later ones.
  explicit Registry(const std::vector<std::string>& folders);

  // Whether a file of this name, without ".so", is loaded when an interface is looked for.
  static bool is_searched(std::string_view name, std::string_view id);

  // Loads the plugin that --plugin names, or throws.
  const phost_plugin& add(const std::string& name_or_path);

  // Every implementation of an interface: phost's own, then added ones, then named ones.
  std::vector<const phost_interface*> all(std::string_view id);
  // The implementation from the last named plugin that has one, or null.
  const phost_interface* named(std::string_view id);
  // Whether the plugin folders hold a file of this name.
  [[nodiscard]] bool is_installed(const std::string& name) const {
    return installed_.contains(name);
  }
  // Loads every plugin, to describe them.
  const std::deque<Entry>& load_all();

  void set(const std::string& key, const std::string& value);
  // Prints a line on standard error, unless it has been printed already.
  void tell(const std::string& message);

  // Loads no more than it must. Throws if there is none.
  const phost_interface& find_interface(std::string_view id, const char* name);

 private:
  [[noreturn]] void fail_to_find(std::string_view id, const char* name);
  [[nodiscard]] std::string installed(std::string_view prefix) const;
  Entry* entry_called(std::string_view name);
  static void load(Entry& entry);

  std::recursive_mutex mutex_;
  std::string folders_;
  std::set<std::string> installed_;
  std::deque<Entry> entries_;
  std::map<std::string, std::string, std::less<>> settings_;
  std::set<std::string> told_;
};

}  // namespace phost
