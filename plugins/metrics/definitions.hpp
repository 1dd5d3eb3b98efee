// Metrics as they are written: the built-in ones, and those of the user's files.
#pragma once

#include <phost/plugin.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace phost::metrics {

struct Definition {
  std::string name;
  std::string expression;
  std::string groups;      // between semicolons
  std::string scale_unit;  // a factor and then a unit, as in "100%"
  std::string description;

  [[nodiscard]] bool is_in(std::string_view group) const;
};

// Names are compared without regard to the case of their letters.
class Definitions {
 public:
  // The files of the setting "stat.metrics-files" replace earlier metrics of the same name.
  explicit Definitions(const phost_host& host);

  [[nodiscard]] const std::vector<Definition>& all() const { return all_; }
  [[nodiscard]] const Definition* find(std::string_view name) const;

 private:
  void add(Definition definition);

  std::vector<Definition> all_;
  std::map<std::string, size_t> positions_;
};

}  // namespace phost::metrics
