// The file or pipe that a recording goes to.
#pragma once

#include <phost/cxx/descriptor.hpp>
#include <string>

namespace phost::file {

class Output {
 public:
  // "-" is standard output. A file is private, and one that was there becomes PATH.old.
  explicit Output(const std::string& path);

  [[nodiscard]] bool seekable() const { return seekable_; }
  [[nodiscard]] uint64_t size() const { return size_; }

  void append(std::string_view bytes);
  void overwrite(uint64_t offset, std::string_view bytes);

 private:
  void create(const std::string& path);

  std::string name_;
  Descriptor fd_;
  bool seekable_ = false;
  uint64_t size_ = 0;
};

}  // namespace phost::file
