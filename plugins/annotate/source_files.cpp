#include "source_files.hpp"

#include <sys/stat.h>

#include <elf-object/regular_file.hpp>

namespace phost::annotate {
namespace {

std::vector<std::string> lines_of(const Descriptor& file) {
  constexpr off_t largest = off_t{32} << 20;
  constexpr size_t tab = 8;
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || status.st_size > largest) {
    return {};
  }
  std::string text(status.st_size, '\0');
  if (!elf::read_at(file.get(), 0, text.data(), text.size())) {
    return {};
  }
  std::vector<std::string> lines(1);
  for (const char character : text) {
    if (character == '\n') {
      lines.emplace_back();
    } else if (character == '\t') {
      lines.back().append(tab - lines.back().size() % tab, ' ');
    } else if (character != '\r') {
      lines.back() += character;
    }
  }
  return lines;
}

}  // namespace

const char* SourceFiles::line(const phost_object& object, const char* path, uint32_t number) {
  const auto [found, is_new] = files_.try_emplace({object.root_fd, path});
  std::vector<std::string>& lines = found->second;
  if (is_new) {
    lines = lines_of(elf::open_regular(symfs_ + path, object.root_fd));
  }
  return number != 0 && number <= lines.size() ? lines[number - 1].c_str() : nullptr;
}

}  // namespace phost::annotate
