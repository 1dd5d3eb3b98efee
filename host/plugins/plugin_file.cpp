#include "plugins/plugin_file.hpp"

#include <Poco/Exception.h>
#include <Poco/SharedLibrary.h>
#include <fmt/core.h>
#include <linux/capability.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <phost/cxx/error.hpp>

namespace phost {
namespace {

struct stat status_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    throw os_error("cannot examine " + path);
  }
  return status;
}

void require_valid(const phost_plugin& plugin) {
  const char* rebuild = "rebuild the plugin against this phost's headers";
  if (plugin.size < offsetof(phost_plugin, needs) + sizeof plugin.needs) {
    throw Error(PHOST_BAD_INPUT, fmt::format("its phost_plugin_v1 has size {}", plugin.size),
                rebuild);
  }
  if (plugin.oldest_host > PHOST_HOST_VERSION) {
    throw Error(PHOST_UNSUPPORTED,
                fmt::format("it needs host version {}, and this is version {}", plugin.oldest_host,
                            PHOST_HOST_VERSION),
                fmt::format("upgrade phost, or {}", rebuild));
  }
  const char* complete = "fill in every member that <phost/plugin.h> describes";
  if (plugin.name == nullptr || plugin.version == nullptr || plugin.provides == nullptr) {
    throw Error(PHOST_BAD_INPUT, "it lacks a name, a version or a list of interfaces", complete);
  }
  for (const phost_interface* offered = plugin.provides; offered->id != nullptr; ++offered) {
    if (offered->name == nullptr || offered->table == nullptr) {
      throw Error(PHOST_BAD_INPUT, fmt::format("its {} lacks a name or a table", offered->id),
                  complete);
    }
  }
}

}  // namespace

bool privileged() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3]{};
  syscall(SYS_capget, &header, sets);
  return geteuid() == 0 || getauxval(AT_SECURE) != 0 ||
         (sets[0].permitted | sets[1].permitted) != 0;
}

void require_trusted(const std::string& path) {
  const struct stat executable = status_of("/proc/self/exe");
  const std::filesystem::path file = std::filesystem::weakly_canonical(path);
  for (const std::string& part : {file.string(), file.parent_path().string()}) {
    const struct stat status = status_of(part);
    // A group that can write the executable gains nothing from writing its plugins.
    const bool group_trusted =
        (executable.st_mode & S_IWGRP) != 0 && executable.st_gid == status.st_gid;
    const mode_t untrusted_writers = S_IWOTH | (group_trusted ? 0 : S_IWGRP);
    if ((status.st_uid != 0 && status.st_uid != executable.st_uid) ||
        (status.st_mode & untrusted_writers) != 0) {
      throw Error(PHOST_NOT_PERMITTED, fmt::format("another user can write {}", part),
                  fmt::format("run 'chown root {0}' and 'chmod go-w {0}'", part));
    }
  }
}

const phost_plugin& load_plugin_file(const std::string& path) {
  constexpr const char* symbol = "phost_plugin_v1";
  status_of(path);
  // Poco leaves the library loaded when this object ends.
  Poco::SharedLibrary library;
  try {
    library.load(std::filesystem::absolute(path).string(), Poco::SharedLibrary::SHLIB_LOCAL);
  } catch (const Poco::Exception& failure) {
    throw Error(PHOST_BAD_INPUT, failure.message(),
                "reinstall or rebuild the plugin, and install the libraries that it needs");
  }
  if (!library.hasSymbol(symbol)) {
    throw Error(PHOST_BAD_INPUT, fmt::format("it does not export {}", symbol),
                "a plugin defines the constant that <phost/plugin.h> declares");
  }
  const auto& plugin = *static_cast<const phost_plugin*>(library.getSymbol(symbol));
  require_valid(plugin);
  return plugin;
}

}  // namespace phost
