// The columns that a profile can be summed by.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace phost {

struct Who {
  const Context& context;
  std::string_view last_comm;  // so that a thread that was renamed is still one row
};

// A frame that a row of the table stands for.
struct Place {
  const Site& site;
  const phost_location& function;
  const phost_location& line;
  const Site* branch_source;  // of a branch to the site, or null
  bool full_paths;
};

// Has one of the two functions, which give text that is not yet escaped.
struct SortKey {
  std::string_view name;
  std::string_view heading;
  std::string (*of_context)(const Who&) = nullptr;
  std::string (*of_place)(const Place&) = nullptr;
  uint32_t detail = 0;  // that the profile must keep
  bool needs_lines = false;
};

using SortOrder = std::vector<const SortKey*>;

// Throws if a name is not that of a key.
SortOrder parse_sort_order(std::string_view names);

}  // namespace phost
