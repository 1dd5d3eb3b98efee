// The file or pipe that a recording comes from, and what is wrong with it.
#pragma once

#include <optional>
#include <phost/cxx/descriptor.hpp>
#include <span>
#include <string>

namespace phost::file {

class Input {
 public:
  // "-" is standard input.
  explicit Input(const std::string& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int fd() const { return fd_.get(); }
  [[nodiscard]] bool seekable() const { return seekable_; }
  [[nodiscard]] uint64_t size() const { return size_; }  // if seekable
  [[nodiscard]] uint64_t position() const { return position_; }

  // From now on, read() gives these bytes only. The input must be seekable.
  void select(uint64_t start, uint64_t end);
  // 0 at the end. Nothing if a pipe stays empty for `wait_ms`; a negative time has no limit.
  std::optional<size_t> read(std::span<uint8_t> buffer, int wait_ms = -1);
  // Fewer bytes than `count` only at the end.
  std::string read_up_to(size_t count);
  // Nothing if the bytes lie outside the file. The input must be seekable.
  [[nodiscard]] std::optional<std::string> read_at(uint64_t offset, uint64_t count) const;

  // "NAME is cut or corrupt at offset N: PROBLEM".
  [[nodiscard]] Error damage(uint64_t offset, const std::string& problem) const;
  // Keeps the first damage that reading can go on after, or that ends the readable part.
  void note_damage(uint64_t offset, const std::string& problem);
  void throw_if_damaged() const;

 private:
  std::string name_;
  Descriptor fd_;
  bool seekable_ = false;
  uint64_t size_ = 0;
  uint64_t position_ = 0;
  uint64_t end_ = UINT64_MAX;
  std::optional<Error> damage_;
};

}  // namespace phost::file
