#include <phost/decoder.h>

#include <phost/cxx/error.hpp>

#include "declarations.h"
#include "language/decoder_set.hpp"

namespace phost::beauty {
namespace {

phost_status open(const phost_host* /*host*/, const phost_decoder_options* options,
                  phost_decoder_set* out, phost_error* error) {
  return guard(error, [&] {
    auto* set = new DecoderSet(beauty_declarations, *options);
    *out = {set->decoders().data(), set->decoders().size(), set};
  });
}

constexpr phost_decoders decoders = {
    .size = sizeof(phost_decoders),
    .open = open,
    .close = [](void* instance) { delete static_cast<DecoderSet*>(instance); },
};
constexpr phost_interface provides[] = {{PHOST_DECODERS_ID, "beauty", &decoders}, {}};

}  // namespace
}  // namespace phost::beauty

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "beauty",
    .version = PHOST_VERSION,
    .summary = "decoders for every syscall: flags, structures, paths and ioctls",
    .provides = phost::beauty::provides,
};
