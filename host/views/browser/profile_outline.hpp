// A profile as pages of the browser: its table, zoomed or not, and annotated functions.
#pragma once

#include <functional>

#include "views/annotation.hpp"
#include "views/browser/call_lines.hpp"
#include "views/report_text.hpp"

namespace phost {

class ProfileOutline : public phost_outline {
 public:
  ProfileOutline(const phost_host& host, HistogramOptions options, ReportStyle style);

  // A key of the command's own. `action` returns what to tell the user.
  void add_key(char key, std::string_view help, std::function<std::string()> action);
  // The profile must stay as it is until the next call. `remark` ends the title.
  void show(const Profile& profile, std::string remark);

 private:
  // Each makes a page on top of the one before it.
  struct Zoom {
    enum class Kind : uint8_t { cell, function, annotation } kind;
    std::string text;
    size_t column = 0;
    Histogram::Origin origin;
  };

  void handle(uint32_t key, const CallLines::Line* chosen);
  void zoom_to_cell(const CallLines::Line& chosen, std::initializer_list<std::string_view> keys);
  void zoom_to_function(const CallLines::Line& chosen, Zoom::Kind kind);
  void push(Zoom zoom);
  [[nodiscard]] size_t column_of(std::initializer_list<std::string_view> keys) const;

  void renew();
  [[nodiscard]] Profile::Sums zoomed_sums() const;
  void list_rows(const Profile::Sums& sums);
  void list_instructions(const Profile::Sums& sums, const Site& site);

  HistogramOptions options_;
  ReportStyle style_;
  Annotator annotator_;
  std::map<uint32_t, std::function<std::string()>> actions_;
  std::string help_;

  const Profile* profile_ = nullptr;
  size_t event_ = 0;
  std::vector<Zoom> zooms_;
  uint64_t revision_ = 0;
  std::string remark_;
  std::string title_;
  std::string heading_;
  std::string message_;
  std::optional<Histogram> histogram_;
  std::optional<CallLines> lines_;
};

}  // namespace phost
