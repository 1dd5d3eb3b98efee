// The syntax of a configuration file, which is that of perf's and git's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace phost {

// Poco's IniFileConfiguration would take quotes and # comments for parts of a value, and cannot
// write a file back with its comments.
class ConfigText {
 public:
  struct Line {
    std::string text;
    std::string section;  // that it opens or stands in
    std::string key;      // "section.name", if it sets one
    std::string value;
  };

  // Throws, naming the line, if the text is not well formed.
  explicit ConfigText(std::string_view text);

  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  [[nodiscard]] std::string text() const;
  // Leaves every other line as it is. An empty value removes the setting.
  void set(const std::string& key, const std::string& value);

 private:
  void add_line(std::string_view text);

  std::vector<Line> lines_;
};

// In lower case. Throws unless it is of the form section.name.
std::string canonical_key(const std::string& key);

}  // namespace phost
