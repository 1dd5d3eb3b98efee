// Where a command's text goes.
#pragma once

#include <phost/cxx/descriptor.hpp>
#include <string>
#include <string_view>

namespace phost {

class Output {
 public:
  // Creates a private file at `path`. "-" is standard output, and "" is the descriptor `otherwise`.
  Output(const std::string& path, int otherwise);

  // Unbuffered. Throws if the bytes cannot be written.
  void write(std::string_view bytes) const;

  [[nodiscard]] int fd() const { return fd_; }
  [[nodiscard]] bool is_terminal() const;
  // On a terminal, unless NO_COLOR is set.
  [[nodiscard]] bool wants_colour() const;

 private:
  Descriptor file_;
  int fd_;
  std::string name_;
};

// To standard output.
void print(std::string_view text);

}  // namespace phost
