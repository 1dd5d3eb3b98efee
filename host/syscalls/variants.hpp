// Merging the decoders of one syscall.
#pragma once

#include <phost/decoder.h>

#include <span>
#include <string_view>
#include <vector>

namespace phost {

// How to capture and print the calls to which one combination of decoders applies.
struct Variant {
  struct Argument {
    const phost_decoder* decoder;
    std::string_view name;
    uint32_t index;
  };

  std::vector<phost_selector> selectors;  // one for each argument that matters
  std::vector<Argument> arguments;
  const phost_decoder* result = nullptr;
  std::string_view operation;  // as in phost_decoder
  std::vector<phost_capture_rule> rules;
  uint32_t outputs = 0;  // bit n: argument n is best shown once the call has returned
  bool decoded = false;  // some decoder applies

  [[nodiscard]] bool applies(const uint64_t* values) const {
    for (const phost_selector& selector : selectors) {
      if ((values[selector.argument] & selector.mask) != selector.value) {
        return false;
      }
    }
    return true;
  }
};

// Throws unless a decoder keeps the contract of decoder.h and capture.h.
void validate(const phost_decoder& decoder);

// From valid decoders in the order of loading. The first variant that applies to a call is the one
// for it, and the last applies to all.
std::vector<Variant> merge(std::span<const phost_decoder* const> decoders);

}  // namespace phost
