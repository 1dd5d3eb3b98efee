// Telling the running kernel and its modules from other builds.
#pragma once

#include <phost/object.h>

#include <string>
#include <string_view>

namespace phost::elf {

// How the path of the kernel's own object starts.
constexpr std::string_view kernel_path = "[kernel.kallsyms]";

// "[ext4]", given that or "/lib/modules/.../ext4.ko.xz". Empty for the kernel itself.
std::string module_name(std::string_view path);

// Of the running kernel, or of the loaded module that a path names. Its length is 0 if unknown.
phost_build_id running_build_id(std::string_view path);

}  // namespace phost::elf
