#include "terminal.hpp"

#define NCURSES_NOMACROS
#include <curses.h>
#include <fcntl.h>

#include <clocale>
#include <cstdlib>
#include <cwchar>

#include "procfs/kernel_file.hpp"

namespace phost::browser {
namespace {

constexpr std::pair<wint_t, Key> named_keys[] = {
    {KEY_UP, up},         {KEY_DOWN, down},           {KEY_LEFT, left}, {KEY_RIGHT, right},
    {KEY_PPAGE, page_up}, {KEY_NPAGE, page_down},     {KEY_HOME, home}, {KEY_END, end},
    {KEY_ENTER, enter},   {KEY_BACKSPACE, backspace},
};

int attributes_of(Look look) {
  switch (look) {
    case Look::heading:
      return A_BOLD;
    case Look::bar:
      return A_REVERSE;
    default:
      return COLOR_PAIR(static_cast<int>(look));
  }
}

}  // namespace

// Keys come from the terminal itself, since standard input can be the recording.
Terminal::Terminal() : keyboard_(std::fopen("/dev/tty", "re"), std::fclose) {
  if (!keyboard_) {
    throw os_error("cannot read keys from the terminal");
  }
  std::setlocale(LC_CTYPE, "C.UTF-8");  // what the host's text is in
  screen_ = newterm(nullptr, stdout, keyboard_.get());
  if (screen_ == nullptr) {
    throw Error(PHOST_UNSUPPORTED, "TERM names no terminal that is known here");
  }
  if (tigetstr("cup") == nullptr) {
    endwin();
    delscreen(screen_);
    throw Error(PHOST_UNSUPPORTED, "the terminal cannot move its cursor");
  }
  cbreak();
  noecho();
  nonl();
  keypad(stdscr, true);
  set_escdelay(50);
  curs_set(0);
  if (const char* no_colour = std::getenv("NO_COLOR"); no_colour == nullptr || *no_colour == '\0') {
    start_color();
    use_default_colors();
    init_pair(static_cast<short>(Look::warm), COLOR_GREEN, -1);
    init_pair(static_cast<short>(Look::hot), COLOR_RED, -1);
  }
  if (const Descriptor held(memfd_create("messages", MFD_CLOEXEC));
      held && isatty(STDERR_FILENO) != 0) {
    standard_error_ = Descriptor(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
    dup2(held.get(), STDERR_FILENO);
  }
}

Terminal::~Terminal() {
  endwin();
  delscreen(screen_);
  if (standard_error_) {
    const std::string held = procfs::read_file("/proc/self/fd/2").value_or("");
    dup2(standard_error_.get(), STDERR_FILENO);
    write_all(STDERR_FILENO, held);
  }
}

int Terminal::height() const { return getmaxy(stdscr); }

void Terminal::put(int row, const std::string& text, Look look, int shift) {
  std::wstring characters(text.size(), L'\0');
  std::mbstowcs(characters.data(), text.c_str(), characters.size());
  const int end_column = shift + getmaxx(stdscr);
  std::wstring shown;
  int column = 0;
  for (const wchar_t character : std::wstring_view(characters.c_str())) {
    const bool has_glyph = wcwidth(character) >= 0;
    const int next = column + (has_glyph ? wcwidth(character) : 1);
    if (next > end_column) {
      break;
    }
    if (column >= shift) {
      shown += has_glyph ? character : L'?';
    } else if (next > shift) {
      shown += L' ';  // half of a wide character
    }
    column = next;
  }
  shown.append(end_column - std::max(column, shift), L' ');
  attrset(attributes_of(look));
  mvaddwstr(row, 0, shown.c_str());
}

void Terminal::show() { refresh(); }

std::optional<Key> Terminal::read(uint32_t wait_ms) {
  timeout(static_cast<int>(wait_ms));
  wint_t code = 0;
  const int kind = get_wch(&code);
  if (kind == ERR) {
    pollfd line{fileno(keyboard_.get()), 0, 0};
    return poll(&line, 1, 0) > 0 ? std::optional(hung_up) : std::nullopt;
  }
  if (kind != KEY_CODE_YES) {
    return code == 0x7f || code == '\b' ? backspace : code == '\n' ? enter : static_cast<Key>(code);
  }
  for (const auto& [number, key] : named_keys) {
    if (number == code) {
      return key;
    }
  }
  return other;
}

}  // namespace phost::browser
