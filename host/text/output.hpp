// Where a command's text goes.
#pragma once

#include <optional>
#include <phost/cxx/descriptor.hpp>
#include <string>
#include <string_view>

namespace phost {

class Output {
 public:
  // Creates a private file at `path`. "-" is standard output, and "" is the descriptor `otherwise`.
  Output(const std::string& path, int otherwise, bool append = false);

  // Unbuffered. Throws if the bytes cannot be written.
  void write(std::string_view bytes) const;

  [[nodiscard]] int fd() const { return fd_; }
  [[nodiscard]] bool is_terminal() const;
  // Unless it has been chosen: on a terminal, if NO_COLOR is not set.
  [[nodiscard]] bool wants_colour() const;
  void choose_colour(std::optional<bool> wanted) { colour_ = wanted; }

 private:
  Descriptor file_;
  int fd_;
  std::string name_;
  std::optional<bool> colour_;
};

// To standard output.
void print(std::string_view text);

}  // namespace phost
