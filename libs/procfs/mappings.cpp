#include "mappings.hpp"

#include <sys/sysmacros.h>

#include <phost/cxx/descriptor.hpp>
#include <phost/cxx/source.hpp>

#include "kernel_file.hpp"

namespace phost::procfs {
namespace {

uint64_t take_hex(std::string_view& text, char separator) {
  return leading_number<uint64_t>(take_until(text, separator), 16);
}

// A newline is the only byte that the kernel escapes.
std::string path_of(std::string_view text) {
  std::string path(text.substr(std::min(text.size(), text.find_first_not_of(' '))));
  for (size_t at = 0; (at = path.find("\\012", at)) != std::string::npos;) {
    path.replace(at, 4, "\n");
  }
  return path.empty() || path.starts_with("[anon:") ? "//anon" : path;
}

// "start-end rwxp offset major:minor inode path"
void add_if_executable(std::string_view line, std::vector<Mapping>& list) {
  auto detail = sized<phost_mapped>();
  detail.start = take_hex(line, '-');
  detail.length = take_hex(line, ' ') - detail.start;
  const std::string_view access = take_until(line, ' ');
  if (access.size() < 3 || access[2] != 'x') {
    return;
  }
  detail.protection =
      PROT_EXEC | (access[0] == 'r' ? PROT_READ : 0) | (access[1] == 'w' ? PROT_WRITE : 0);
  detail.offset = take_hex(line, ' ');
  const uint64_t major_number = take_hex(line, ':');
  detail.device = makedev(major_number, take_hex(line, ' '));
  detail.inode = leading_number<uint64_t>(take_until(line, ' '));
  list.push_back({detail, path_of(line)});
}

Mapping kernel_mapping(std::string name, uint64_t start, uint64_t length) {
  return {{.size = sizeof(phost_mapped),
           .protection = PROT_READ | PROT_EXEC,
           .start = start,
           .length = length,
           .offset = start},
          std::move(name)};
}

}  // namespace

Mappings read_mappings(int32_t tid, uint32_t timeout_ms) {
  const std::string path = "/proc/" + std::to_string(tid) + "/maps";
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const uint64_t deadline = monotonic_ns() + uint64_t{timeout_ms} * 1'000'000;
  Mappings mappings;
  std::string pending;
  char chunk[4096];
  for (ssize_t count = 0; file && (count = ::read(file.get(), chunk, sizeof chunk)) > 0;) {
    if (timeout_ms != 0 && monotonic_ns() > deadline) {
      mappings.timed_out = true;
      break;
    }
    pending.append(chunk, static_cast<size_t>(count));
    const size_t whole = pending.rfind('\n') + 1;
    for (std::string_view lines(pending.data(), whole); !lines.empty();) {
      add_if_executable(take_until(lines, '\n'), mappings.list);
    }
    pending.erase(0, whole);
  }
  return mappings;
}

std::vector<Mapping> kernel_mappings() {
  // Reading all of kallsyms takes tens of milliseconds, so the end of the text is not looked up.
  // Its start comes first, after the per-CPU symbols if there are any.
  constexpr size_t limits[] = {4096, 128 << 10};
  uint64_t start = 0;
  std::string symbol;
  for (const size_t limit : limits) {
    const std::string symbols = read_file("/proc/kallsyms", AT_FDCWD, limit).value_or("");
    for (std::string_view lines = symbols; !lines.empty() && symbol != "_text";) {
      const std::string_view line = take_until(lines, '\n');
      if (line.ends_with(" _text") || line.ends_with(" _stext")) {
        start = leading_number<uint64_t>(line, 16);
        symbol = line.substr(line.rfind(' ') + 1);
      }
    }
    if (!symbol.empty()) {
      break;
    }
  }
  if (start == 0) {
    return {};
  }
  std::vector list{kernel_mapping("[kernel.kallsyms]" + symbol, start, UINT64_MAX - start)};

  // "name size users dependents state 0xaddress"
  const std::string modules = read_file("/proc/modules").value_or("");
  for (std::string_view lines = modules; !lines.empty();) {
    std::string_view line = take_until(lines, '\n');
    const std::string name(take_until(line, ' '));
    const auto length = leading_number<uint64_t>(line);
    take_until(line, ' ');
    const size_t address_at = line.find(" 0x");
    if (address_at != std::string_view::npos) {
      const auto address = leading_number<uint64_t>(line.substr(address_at + 3), 16);
      list.push_back(kernel_mapping("[" + name + "]", address, length));
      if (address > start) {
        list[0].detail.length = std::min(list[0].detail.length, address - start);
      }
    }
  }
  return list;
}

}  // namespace phost::procfs
