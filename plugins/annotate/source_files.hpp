// The lines of the source files that debug information names.
#pragma once

#include <phost/object.h>

#include <map>
#include <string>
#include <vector>

namespace phost::annotate {

class SourceFiles {
 public:
  explicit SourceFiles(std::string symfs) : symfs_(std::move(symfs)) {}

  // With tabs expanded and without its end. Null if there is no such line in a regular file.
  const char* line(const phost_object& object, const char* path, uint32_t number);

 private:
  std::string symfs_;
  std::map<std::pair<int, std::string>, std::vector<std::string>> files_;  // by root and path
};

}  // namespace phost::annotate
