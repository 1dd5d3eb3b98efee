// Where the sources and the build are, and the built plugins.
#pragma once

#include <phost/arch.h>
#include <phost/plugin.h>

#include <string>

namespace phost::test {

std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);

// Whether phost is built with AddressSanitizer.
bool is_sanitized();

// phost's own loader, over the built shared objects.
const phost_host& host();
void set_setting(const std::string& key, const std::string& value);

// The running kernel's.
const phost_abi& native_abi();

}  // namespace phost::test
