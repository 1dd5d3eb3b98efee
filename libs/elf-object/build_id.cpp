#include "build_id.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace phost::elf {
namespace {

constexpr size_t longest_id = 20;

std::span<const uint8_t> bytes_of(const phost_build_id& id) {
  return {id.bytes, std::min<size_t>(id.length, longest_id)};
}

}  // namespace

phost_build_id make_build_id(std::span<const uint8_t> bytes) {
  phost_build_id id{.length = static_cast<uint8_t>(std::min(bytes.size(), longest_id))};
  std::copy_n(bytes.begin(), id.length, id.bytes);
  return id;
}

bool same_build(const phost_build_id& one, const phost_build_id& other) {
  return one.length != 0 && other.length != 0 &&
         std::ranges::equal(make_build_id(bytes_of(one)).bytes,
                            make_build_id(bytes_of(other)).bytes);
}

std::string to_hex(const phost_build_id& id) {
  return fmt::format("{:02x}", fmt::join(bytes_of(id), ""));
}

std::string build_id_link(const phost_build_id& id) {
  const std::string hex = to_hex(id);
  return "/.build-id/" + hex.substr(0, 2) + "/" + hex.substr(std::min<size_t>(2, hex.size()));
}

}  // namespace phost::elf
