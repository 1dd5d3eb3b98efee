// The screen and the keyboard, through ncurses.
#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <phost/cxx/descriptor.hpp>
#include <string>

struct screen;

namespace phost::browser {

// A character's code point, or one of these.
enum Key : int32_t {
  escape = 27,
  enter = '\r',
  up = -1,
  down = -2,
  left = -3,
  right = -4,
  page_up = -5,
  page_down = -6,
  home = -7,
  end = -8,
  backspace = -9,
  other = -10,  // also a change of the window's size
  hung_up = -11,
};

enum class Look : uint8_t { plain, warm, hot, heading, bar };

class Terminal {
 public:
  // Throws if there is none that can move its cursor.
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  [[nodiscard]] int height() const;
  // Fills a row with a text, less its first `shift` columns and whatever does not fit.
  void put(int row, const std::string& text, Look look, int shift = 0);
  void show();
  std::optional<Key> read(uint32_t wait_ms);

 private:
  std::unique_ptr<FILE, int (*)(FILE*)> keyboard_;
  screen* screen_ = nullptr;
  Descriptor standard_error_;  // set aside while its writes go to a file in memory
};

}  // namespace phost::browser
