#include "support/paths.hpp"

#include <sys/utsname.h>

#include <phost/cxx/arch.hpp>

#include "plugins/registry.hpp"

namespace phost::test {
namespace {

Registry& registry() {
  static Registry instance({build_path(PLUGIN_DIR)});
  return instance;
}

}  // namespace

std::string source_path(const std::string& relative) { return SOURCE_DIR "/" + relative; }
std::string build_path(const std::string& relative) { return BUILD_DIR "/" + relative; }

bool is_sanitized() { return std::string_view(SANITIZE) == "address"; }

const phost_host& host() { return registry(); }
void set_setting(const std::string& key, const std::string& value) { registry().set(key, value); }

const phost_abi& native_abi() {
  utsname system{};
  uname(&system);
  const phost_abi* abi = abi_of_machine(host(), system.machine);
  if (abi == nullptr) {
    throw Error(PHOST_UNSUPPORTED, "no architecture plugin is built for this machine");
  }
  return *abi;
}

}  // namespace phost::test
