#include <phost/draft/arch_plugin.h>
#include <phost/draft/symbols.h>

#include <phost/cxx/plugin.hpp>

#include "symbolizer.hpp"

namespace phost::symbols {
namespace {

Symbolizer& self(void* instance) { return *static_cast<Symbolizer*>(instance); }

uint32_t resolve(void* instance, const phost_frame* frame, uint64_t time_ns, uint32_t detail,
                 phost_location* out, uint32_t capacity) try {
  const std::span<const phost_location> all = self(instance).resolve(*frame, time_ns, detail);
  // If they do not all fit, the function that really holds the address still comes last.
  const size_t count = std::min<size_t>(all.size(), capacity);
  *std::copy_n(all.begin(), count - 1, out) = all.back();
  return count;
} catch (const std::exception&) {
  *out = {};  // a file that exhausts memory costs its own frames only
  return 1;
}

void build_id(void* instance, const phost_object* object, phost_build_id* out) try {
  *out = self(instance).build_id(*object);
} catch (const std::exception&) {
  *out = {};
}

constexpr phost_symbols table = {
    .size = sizeof(phost_symbols),
    .open = open_instance<Symbolizer>,
    .resolve = resolve,
    .build_id = build_id,
    .close = close_instance<Symbolizer>,
};
constexpr phost_interface provides[] = {{PHOST_SYMBOLS_ID, "symbols", &table}, {}};
constexpr const char* needs[] = {PHOST_ARCH_ID, nullptr};

}  // namespace
}  // namespace phost::symbols

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "symbols",
    .version = PHOST_VERSION,
    .summary = "functions, inlined calls, files and lines, from ELF, DWARF, JIT maps and kallsyms",
    .provides = phost::symbols::provides,
    .needs = phost::symbols::needs,
};
