// The browser's keys and its screen: a title, a heading, the lines, and a line of status.
#include <climits>
#include <cwchar>
#include <phost/cxx/plugin.hpp>

#include "procfs/kernel_file.hpp"
#include "terminal.hpp"
#include "view.hpp"

namespace phost::browser {
namespace {

constexpr std::string_view own_keys =
    "Up Down j k   move; also PgUp, PgDn, Space, Home and End\n"
    "Enter +       open or close a line\n"
    "Right Left    open a line; close it, or go to the line above it\n"
    "e c           open the heaviest path; close everything\n"
    "< >           scroll sideways\n"
    "/             search\n"
    "Escape        end a search, or go back\n"
    "q             quit\n";
constexpr int rows_around = 3;

class Browser {
 public:
  explicit Browser(const phost_host& /*host*/) {}

  // False once the user has left.
  bool turn(phost_outline& outline, uint32_t wait_ms) {
    if (follow(outline)) {
      draw();
    }
    for (auto key = terminal_.read(wait_ms); key; key = terminal_.read(0)) {
      if (*key == hung_up || (*key == 'q' && mode_ == Mode::browsing)) {
        return false;
      }
      answered_ = false;
      if (mode_ == Mode::typing) {
        type(outline, *key);
      } else if (mode_ == Mode::browsing) {
        press(outline, *key);
      } else if (*key != other) {
        mode_ = Mode::browsing;
      }
      follow(outline);
      draw();
    }
    return true;
  }

 private:
  enum class Mode : uint8_t { browsing, typing, helping };

  View& view() { return views_.back(); }
  [[nodiscard]] int body_height() const { return std::max(terminal_.height() - rows_around, 1); }

  // Whether the page has changed.
  bool follow(phost_outline& outline) {
    const uint64_t revision = page_.revision;
    outline.describe(&outline, &page_);
    if (!views_.empty() && page_.revision == revision) {
      return false;
    }
    views_.resize(page_.depth + 1);
    view().renew(outline);
    return true;
  }

  void press(phost_outline& outline, int32_t key) {
    constexpr int sideways = 16;
    const View::Row* row = view().current();
    switch (key) {
      case up:
      case 'k':
        return view().move(-1);
      case down:
      case 'j':
        return view().move(1);
      case page_up:
        return view().move(-body_height());
      case page_down:
      case ' ':
        return view().move(body_height());
      case home:
        return view().move(-std::ssize(view().rows()));
      case end:
        return view().move(std::ssize(view().rows()));
      case enter:
      case '+':
        return row != nullptr && row->open ? view().close(outline) : view().open(outline, false);
      case right:
      case 'e':
        return view().open(outline, key == 'e');
      case left:
        return view().close(outline);
      case 'c':
        return view().close_all(outline);
      case '<':
      case '>':
        shift_ = std::max(shift_ + (key == '>' ? sideways : -sideways), 0);
        return;
      case '/':
        mode_ = Mode::typing;
        return view().search(outline, "");
      case '?':
      case 'h':
        mode_ = Mode::helping;
        return;
      default:
        break;
    }
    if (key == escape && !view().searched().empty()) {
      view().search(outline, "");
    } else if (key > 0 && key < 0x80) {
      outline.press(&outline, key, row != nullptr ? row->line : nullptr);
      answered_ = true;
    }
  }

  void type(phost_outline& outline, Key key) {
    std::string text = key == escape ? "" : view().searched();
    if (key == enter || key == escape) {
      mode_ = Mode::browsing;
    } else if (key == backspace) {
      while (!text.empty() && (text.back() & 0xc0) == 0x80) {
        text.pop_back();
      }
      text.resize(std::max<size_t>(text.size(), 1) - 1);
    } else if (char bytes[MB_LEN_MAX]; key >= ' ') {
      text.append(bytes, std::max(std::wctomb(bytes, static_cast<wchar_t>(key)), 0));
    }
    view().search(outline, text);
  }

  void draw() {
    terminal_.put(0, page_.title, Look::bar);
    if (mode_ == Mode::helping) {
      draw_help();
    } else {
      terminal_.put(1, std::string("  ") + page_.heading, Look::heading, shift_);
      draw_rows();
    }
    terminal_.put(terminal_.height() - 1, status(), Look::bar);
    terminal_.show();
  }

  void draw_help() {
    const std::string help = std::string(own_keys) + page_.keys;
    std::string_view rest = help;
    for (int y = 1; y < terminal_.height(); ++y) {
      terminal_.put(y, "  " + std::string(procfs::take_until(rest, '\n')), Look::plain);
    }
  }

  void draw_rows() {
    size_t index = view().scroll(body_height());
    for (int y = 2; y < 2 + body_height(); ++y, ++index) {
      if (index >= view().rows().size()) {
        terminal_.put(y, "", Look::plain);
        continue;
      }
      const View::Row& row = view().rows()[index];
      const uint32_t flags = row.line->flags;
      const char* mark = row.open ? "- " : (flags & PHOST_LINE_OPENS) != 0 ? "+ " : "  ";
      const Look look = (flags & PHOST_LINE_HOT) != 0    ? Look::hot
                        : (flags & PHOST_LINE_WARM) != 0 ? Look::warm
                                                         : Look::plain;
      terminal_.put(y, std::string(3 * row.indent, ' ') + mark + row.line->text,
                    index == view().cursor() ? Look::bar : look, shift_);
    }
  }

  std::string status() {
    if (mode_ != Mode::browsing) {
      return mode_ == Mode::typing ? "Search: " + view().searched() + "_" : "Press any key";
    }
    if (answered_ && *page_.message != '\0') {
      return page_.message;
    }
    const size_t count = view().rows().size();
    return "Line " + std::to_string(std::min(view().cursor() + 1, count)) + " of " +
           std::to_string(count) +
           (view().searched().empty() ? "" : " matching '" + view().searched() + "'") +
           "   Enter opens, / searches, ? helps, q quits";
  }

  Terminal terminal_;
  phost_outline_page page_ = sized<phost_outline_page>();
  std::vector<View> views_;  // by the depth of the page
  Mode mode_ = Mode::browsing;
  bool answered_ = false;  // the last key was the host's
  int shift_ = 0;
};

phost_status turn(void* instance, phost_outline* outline, uint32_t wait_ms, uint32_t* done,
                  phost_error* error) {
  return guard(error,
               [&] { *done = static_cast<Browser*>(instance)->turn(*outline, wait_ms) ? 0 : 1; });
}

constexpr phost_browser table = {
    .size = sizeof(phost_browser),
    .open = open_instance<Browser>,
    .turn = turn,
    .close = close_instance<Browser>,
};
constexpr phost_interface provides[] = {{PHOST_BROWSER_ID, "curses", &table}, {}};

}  // namespace
}  // namespace phost::browser

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "browser",
    .version = PHOST_VERSION,
    .summary = "the interactive screen of top and report, on ncurses",
    .provides = phost::browser::provides,
};
