#include "subjects/source_text.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <elf-object/regular_file.hpp>
#include <procfs/kernel_file.hpp>

#include "language/definition.hpp"

namespace phost::probe {

std::vector<std::string> read_source(const std::string& path, const char* folder) {
  constexpr off_t largest = 256 << 20;
  Descriptor file;
  for (std::string_view tail = path; folder != nullptr && !file && !tail.empty();
       procfs::take_until(tail, '/')) {
    file = elf::open_regular(fmt::format("{}/{}", folder, tail));
  }
  file = file ? std::move(file) : elf::open_regular(path);
  struct stat status{};
  const bool fits = file && ::fstat(file.get(), &status) == 0 && status.st_size <= largest;
  std::string text(fits ? status.st_size : 0, '\0');
  if (!fits || !elf::read_at(file.get(), 0, text.data(), text.size())) {
    throw bad_probe("cannot read the source file " + path, "name the folder that holds it with -s");
  }
  std::vector<std::string> lines(1);
  for (std::string_view rest = text; !rest.empty();) {
    if (lines.emplace_back(procfs::take_until(rest, '\n')).ends_with('\r')) {
      lines.back().pop_back();
    }
  }
  return lines;
}

}  // namespace phost::probe
