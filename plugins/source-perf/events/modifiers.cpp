#include "modifiers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "syntax.hpp"

namespace phost::perf {
namespace {

constexpr std::string_view known = "ukhIGHpPSDWe";

}  // namespace

bool are_modifiers(std::string_view text) {
  return !text.empty() && text.find_first_not_of(known) == std::string_view::npos;
}

void apply_modifiers(std::string_view letters, bool leads, EventType& type) {
  if (const size_t odd = letters.find_first_not_of(known); odd != std::string_view::npos) {
    throw bad_event(fmt::format("'{}' is not a modifier", letters[odd]),
                    fmt::format("the modifiers are the letters {}", known));
  }
  const auto has = [&](char letter) { return letters.contains(letter); };
  perf_event_attr& attr = type.attributes;
  type.chose_privilege = has('u') || has('k') || has('h');
  attr.exclude_user = type.chose_privilege && !has('u');
  attr.exclude_kernel = type.chose_privilege && !has('k');
  attr.exclude_hv = type.chose_privilege && !has('h');
  attr.exclude_guest = has('H') && !has('G');
  attr.exclude_host = has('G') && !has('H');
  attr.exclude_idle = has('I');
  type.weak = has('W');
  attr.pinned = leads && has('D');
  attr.exclusive = leads && has('e');

  const auto precision = std::ranges::count(letters, 'p');
  if (precision > 3) {
    throw bad_event("the highest precision is :ppp");
  }
  type.most_precise = has('P');
  attr.precise_ip = type.most_precise ? 3 : precision;
  if (has('S')) {
    attr.sample_type |= PERF_SAMPLE_READ;
    attr.read_format |= PERF_FORMAT_ID;
  }
}

std::string with_modifiers(const std::string& label, std::string_view letters) {
  const size_t separator = label.find_last_of(":/");
  const bool joins = label.ends_with('/') ||
                     (separator != std::string::npos && are_modifiers(label.substr(separator + 1)));
  return fmt::format("{}{}{}", label, joins || letters.empty() ? "" : ":", letters);
}

}  // namespace phost::perf
