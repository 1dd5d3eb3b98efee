// Choosing an ABI among those of the installed architecture plugins.
#pragma once

#include <phost/draft/arch_plugin.h>
#include <phost/plugin.h>

#include <string_view>

namespace phost {

// The first ABI that a predicate accepts, or null.
template <class Predicate>
const phost_abi* find_abi(const phost_host& host, Predicate accepts) {
  for (uint32_t i = 0; const phost_interface* found = host.enumerate(&host, PHOST_ARCH_ID, i);
       ++i) {
    const auto& arch = *static_cast<const phost_arch*>(found->table);
    for (uint32_t j = 0; j < arch.abi_count; ++j) {
      if (accepts(*arch.abis[j])) {
        return arch.abis[j];
      }
    }
  }
  return nullptr;
}

// The ABI of a kernel for which `uname -m` prints `machine`, or null.
inline const phost_abi* abi_of_machine(const phost_host& host, std::string_view machine) {
  return find_abi(host, [&](const phost_abi& abi) {
    for (const char* const* name = abi.machines; *name != nullptr; ++name) {
      if (machine == *name) {
        return true;
      }
    }
    return false;
  });
}

}  // namespace phost
