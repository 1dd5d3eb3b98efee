#include "debug-info/debug_files.hpp"

#include <dlfcn.h>

#include <elf-object/build_id.hpp>
#include <filesystem>

namespace phost::symbols {
namespace {

template <class Function>
Function* look_up(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

DebugFiles::~DebugFiles() {
  if (client_ != nullptr) {
    look_up<decltype(debuginfod_end)>(library_, "debuginfod_end")(client_);
  }
}

std::unique_ptr<elf::File> DebugFiles::open(const phost_object& object, unsigned word_size) {
  std::unique_ptr<elf::File> file = locator_.open(object, word_size);
  return file ? std::move(file) : download("debuginfod_find_executable", object.build_id);
}

std::unique_ptr<elf::File> DebugFiles::open_debug(const phost_object& object,
                                                  const elf::File& file) {
  std::unique_ptr<elf::File> debug = locator_.open_debug(object, file);
  return debug ? std::move(debug) : download("debuginfod_find_debuginfo", file.build_id());
}

std::unique_ptr<elf::File> DebugFiles::open_shared(const phost_object& object,
                                                   const elf::File& user, const std::string& name,
                                                   const phost_build_id& id) {
  std::vector<std::string> paths = {name};
  if (!name.starts_with('/')) {
    // It is relative to where the file really is, and a build-id's name is often a link.
    std::error_code ignored;
    paths = {elf::folder_of(user.path()) + name,
             elf::folder_of(std::filesystem::canonical(user.path(), ignored).native()) + name};
  }
  for (const std::string& path : paths) {
    if (auto file = locator_.open_build(object, path, id)) {
      return file;
    }
  }
  return open_debug(object, id);
}

std::unique_ptr<elf::File> DebugFiles::open_debug(const phost_object& object,
                                                  const phost_build_id& id) {
  std::unique_ptr<elf::File> file = locator_.open_debug(object, id);
  return file ? std::move(file) : download("debuginfod_find_debuginfo", id);
}

// The library brings libcurl and its TLS stack, which take longer to load than a short trace runs.
bool DebugFiles::connect() {
  const char* servers = secure_getenv(DEBUGINFOD_URLS_ENV_VAR);
  if (client_ == nullptr && !unreachable_ && servers != nullptr && *servers != '\0') {
    library_ = dlopen(DEBUGINFOD_SONAME, RTLD_NOW | RTLD_LOCAL);
    if (library_ != nullptr) {
      client_ = look_up<decltype(debuginfod_begin)>(library_, "debuginfod_begin")();
    }
    if (client_ == nullptr) {
      unreachable_ = true;
      host_.note(&host_, "DEBUGINFOD_URLS is set, but " DEBUGINFOD_SONAME
                         " cannot be loaded; install libdebuginfod1");
    }
  }
  return client_ != nullptr && !unreachable_;
}

std::unique_ptr<elf::File> DebugFiles::download(const char* function, const phost_build_id& id) {
  if (id.length == 0 || !connect()) {
    return nullptr;
  }
  char* path = nullptr;
  const int result = look_up<decltype(debuginfod_find_debuginfo)>(library_, function)(
      client_, id.bytes, id.length, &path);
  const std::unique_ptr<char, decltype(&free)> owned_path(path, free);
  if (result < 0) {
    if (result != -ENOENT) {
      const std::string message = "debuginfod failed: " + std::generic_category().message(-result) +
                                  "; check DEBUGINFOD_URLS, or unset it";
      host_.note(&host_, message.c_str());
    }
    unreachable_ = result == -ETIME;  // every other object would wait as long
    return nullptr;
  }
  std::unique_ptr<elf::File> file = elf::File::open(Descriptor(result), path);
  return file && elf::same_build(file->build_id(), id) ? std::move(file) : nullptr;
}

}  // namespace phost::symbols
