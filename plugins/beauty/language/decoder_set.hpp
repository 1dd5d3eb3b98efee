// The decoders of one ABI: one for each `call`, and one for each value that a `case` selects.
#pragma once

#include "parser.hpp"

namespace phost::beauty {

class DecoderSet {
 public:
  DecoderSet(std::string_view declarations, const phost_decoder_options& options);

  [[nodiscard]] std::span<const phost_decoder* const> decoders() const { return decoders_; }

 private:
  void add_syscall(const char* name);
  void add_case(const char* name, Parser parser);
  // Reads the result's type, and makes the decoder of it and of some parameters.
  phost_decoder build(const char* name, std::span<const Parameter> printed, Parser& parser);

  Library library_;
  std::vector<const phost_decoder*> decoders_;
};

}  // namespace phost::beauty
