// One field of a tracepoint, reduced to what printing it needs.
#pragma once

#include <phost/emitter.h>

#include <phost/cxx/reader.hpp>
#include <vector>

struct tep_format_field;

namespace phost::tracepoint {

class Field {
 public:
  // Borrows names from the parsed event.
  explicit Field(const tep_format_field& parsed);

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] uint32_t style() const { return style_; }  // of its numbers
  void print(const Reader& payload, phost_emitter& out) const;

 private:
  enum class Shape : uint8_t { number, enumeration, flags, text, binary, array };
  // A dynamic field holds a length and an offset, from the payload's start or from its own end.
  enum class Place : uint8_t { fixed, dynamic, relative };

  void find_names(const tep_format_field& parsed);
  [[nodiscard]] uint64_t read_number(Reader& bytes) const;
  void print_number(uint64_t value, phost_emitter& out) const;

  const char* name_;
  uint32_t offset_;
  uint32_t size_;
  uint32_t width_;       // of one number in the payload
  uint32_t value_bits_;  // how many of its low bits count
  uint32_t style_ = PHOST_UNSIGNED;
  Shape shape_ = Shape::number;
  Place place_ = Place::fixed;
  std::vector<phost_name> names_;
};

}  // namespace phost::tracepoint
