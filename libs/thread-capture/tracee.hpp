// One traced thread, seen from outside.
#pragma once

#include <array>
#include <phost/cxx/descriptor.hpp>
#include <span>
#include <string>

namespace phost::tracing {

using Comm = std::array<char, 16>;

class Tracee {
 public:
  Tracee(int32_t pid, int32_t tid) : pid_(pid), tid_(tid) {}

  [[nodiscard]] int32_t pid() const { return pid_; }
  [[nodiscard]] int32_t tid() const { return tid_; }
  [[nodiscard]] std::string proc_path(const char* name) const;

  // Each returns how many bytes it gave. Memory is read up to the first page that cannot be.
  [[nodiscard]] size_t read_memory(uint64_t address, std::span<uint8_t> into) const;
  size_t read_descriptor_link(int32_t fd, std::span<uint8_t> into);

  // Any thread can rename any other through /proc, so only reading tells. Returns whether the name
  // has changed.
  bool refresh_comm();
  [[nodiscard]] const Comm& comm() const { return comm_; }

 private:
  int32_t pid_;
  int32_t tid_;
  Comm comm_{};
  // Kept open, because looking a path up in /proc costs more than reading from it.
  Descriptor comm_file_;
  Descriptor descriptors_;
};

}  // namespace phost::tracing
