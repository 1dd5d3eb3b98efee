// The values that options take. Each parser throws on anything else.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace phost {

uint64_t parse_number(std::string_view text, uint64_t maximum = UINT64_MAX);
// Not negative, with an optional fraction.
double parse_decimal(std::string_view text);
// A number of units, or of bytes with a suffix B, K, M or G. Returns bytes.
uint64_t parse_size(std::string_view text, uint64_t unit = 1, uint64_t largest = UINT64_MAX);
// The same, in pages.
uint64_t parse_buffer_size(std::string_view text);
// Such as "0,2-3".
std::vector<int32_t> parse_ranges(std::string_view text);
// Returns the choice's position.
size_t parse_choice(std::string_view text, std::initializer_list<std::string_view> choices);
// The non-empty items between commas, without the spaces around them.
std::vector<std::string> split_list(std::string_view text);

}  // namespace phost
