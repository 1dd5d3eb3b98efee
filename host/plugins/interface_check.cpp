#include "plugins/interface_check.hpp"

#include <fmt/core.h>
#include <phost/decoder.h>
#include <phost/export.h>
#include <phost/unwinder.h>

#include <algorithm>
#include <phost/cxx/error.hpp>

namespace phost {
namespace {

struct Pointer {
  const char* name;
  size_t offset;
};

struct FrozenTable {
  std::string_view id;
  const char* type;
  size_t least_size;
  Pointer required[5];
};

// Sizes are version 1's, and stay so when a table grows.
#define END_OF(type, member) (offsetof(type, member) + sizeof(type::member))
#define POINTER(type, member) {#member, offsetof(type, member)}
constexpr FrozenTable frozen_tables[] = {
    {PHOST_DECODERS_ID,
     "phost_decoders",
     END_OF(phost_decoders, close),
     {POINTER(phost_decoders, open)}},
    {PHOST_EXPORT_ID,
     "phost_export",
     END_OF(phost_export, close),
     {POINTER(phost_export, extension), POINTER(phost_export, open), POINTER(phost_export, add),
      POINTER(phost_export, finish), POINTER(phost_export, close)}},
    {PHOST_UNWINDER_ID,
     "phost_unwinder",
     END_OF(phost_unwinder, close),
     {POINTER(phost_unwinder, open), POINTER(phost_unwinder, unwind),
      POINTER(phost_unwinder, close)}},
};

constexpr const char* upgrade = "upgrade phost, or rebuild the plugin against this phost's headers";

[[noreturn]] void fail_incomplete(const std::string& cause) {
  throw Error(PHOST_BAD_INPUT, cause,
              "fill in every member that <phost/plugin.h> and the interface's header describe");
}

void require_size(const void* sized, size_t least, const char* type) {
  if (const uint32_t size = *static_cast<const uint32_t*>(sized); size < least) {
    throw Error(PHOST_BAD_INPUT, fmt::format("its {} has size {}, below {}", type, size, least),
                fmt::format("set its size to sizeof({})", type));
  }
}

const FrozenTable* frozen_table(std::string_view id) {
  const auto* found = std::ranges::find(frozen_tables, id, &FrozenTable::id);
  return found != std::end(frozen_tables) ? found : nullptr;
}

void require_valid(const phost_interface& offered) {
  if (offered.name == nullptr || offered.table == nullptr) {
    fail_incomplete(fmt::format("its {} lacks a name or a table", offered.id));
  }
  const FrozenTable* table = frozen_table(offered.id);
  if (table == nullptr) {
    return;
  }
  require_size(offered.table, table->least_size, table->type);
  for (const Pointer& pointer : table->required) {
    const char* place = static_cast<const char*>(offered.table) + pointer.offset;
    if (pointer.name != nullptr &&
        std::all_of(place, place + sizeof(void*), [](char byte) { return byte == 0; })) {
      fail_incomplete(fmt::format("its {} has no '{}'", table->type, pointer.name));
    }
  }
}

}  // namespace

bool is_draft(const char* id) { return std::string_view(id).starts_with("phost.draft."); }

bool is_too_new(const char* id) {
  return std::string_view(id).starts_with("phost.") && !is_draft(id) && frozen_table(id) == nullptr;
}

void require_valid(const phost_plugin& plugin) {
  require_size(&plugin, END_OF(phost_plugin, needs), "phost_plugin");
  if (plugin.oldest_host > PHOST_HOST_VERSION) {
    throw Error(PHOST_UNSUPPORTED,
                fmt::format("it needs host version {}, and this is version {}", plugin.oldest_host,
                            PHOST_HOST_VERSION),
                upgrade);
  }
  if (plugin.name == nullptr || plugin.version == nullptr || plugin.provides == nullptr) {
    fail_incomplete("it lacks a name, a version or a list of interfaces");
  }
  // A plugin may offer a later version of an interface beside this one.
  bool usable = plugin.provides->id == nullptr;
  for (const phost_interface* offered = plugin.provides; offered->id != nullptr; ++offered) {
    require_valid(*offered);
    usable = usable || !is_too_new(offered->id);
  }
  if (!usable) {
    throw Error(PHOST_UNSUPPORTED,
                fmt::format("it provides {}, which this phost does not know", plugin.provides->id),
                upgrade);
  }
}

}  // namespace phost
