// A folder of tracefs, whose files are the controls of one tracer.
#pragma once

#include <phost/plugin.h>

#include <optional>
#include <phost/cxx/descriptor.hpp>
#include <string>

namespace phost::ftrace {

class Folder {
 public:
  // Tracefs itself, or the stand-in that the setting "ftrace.tracefs" names.
  static Folder top(const phost_host& host);
  // Throws if it cannot be opened.
  Folder(int parent, const std::string& path);

  [[nodiscard]] int fd() const { return folder_.get(); }
  [[nodiscard]] Descriptor open(const std::string& file, int flags) const;
  [[nodiscard]] std::string read(const std::string& file) const;
  // A control's value, in the form that sets it: "" for an empty list, and the chosen one of a row
  // of choices. Nothing if this kernel has no such control.
  [[nodiscard]] std::optional<std::string> get(const std::string& control) const;
  // The items of a list are lines. Throws if the kernel refuses.
  void set(const std::string& control, const std::string& value) const;
  [[nodiscard]] bool offers(const std::string& tracer) const;

  // Holds the folder until this is destroyed, against other phost processes only.
  [[nodiscard]] bool try_lock() const;
  void lock() const;

 private:
  Descriptor folder_;
};

}  // namespace phost::ftrace
