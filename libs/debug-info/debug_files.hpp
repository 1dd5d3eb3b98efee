// Where an object's code and debug information come from: this machine, then debuginfod.
#pragma once

#include <elfutils/debuginfod.h>

#include <elf-object/locator.hpp>

namespace phost::symbols {

// Asks a server only if DEBUGINFOD_URLS names one. Each function returns null if it finds nothing.
class DebugFiles {
 public:
  explicit DebugFiles(const phost_host& host) : host_(host), locator_(host) {}
  DebugFiles(const DebugFiles&) = delete;
  DebugFiles& operator=(const DebugFiles&) = delete;
  ~DebugFiles();

  std::unique_ptr<elf::File> open(const phost_object& object, unsigned word_size);
  std::unique_ptr<elf::File> open_debug(const phost_object& object, const elf::File& file);
  std::unique_ptr<elf::File> open_debug(const phost_object& object, const phost_build_id& id);
  // The file into which dwz moved what `user` shares with others. `name` is the link's.
  std::unique_ptr<elf::File> open_shared(const phost_object& object, const elf::File& user,
                                         const std::string& name, const phost_build_id& id);

  [[nodiscard]] const elf::Locator& locator() const { return locator_; }

 private:
  std::unique_ptr<elf::File> download(const char* function, const phost_build_id& id);
  bool connect();

  const phost_host& host_;
  elf::Locator locator_;
  void* library_ = nullptr;
  debuginfod_client* client_ = nullptr;
  bool unreachable_ = false;
};

}  // namespace phost::symbols
