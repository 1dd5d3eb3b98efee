#include "mappings.hpp"

#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include <climits>
#include <functional>
#include <phost/cxx/descriptor.hpp>
#include <phost/cxx/source.hpp>

#include "kernel_file.hpp"

namespace phost::procfs {
namespace {

uint64_t take_hex(std::string_view& text, char separator) {
  return leading_number<uint64_t>(take_until(text, separator), 16);
}

Descriptor open_maps(int32_t tid) {
  return Descriptor(
      ::open(("/proc/" + std::to_string(tid) + "/maps").c_str(), O_RDONLY | O_CLOEXEC));
}

uint32_t protection(bool readable, bool writable, bool executable) {
  return (readable ? PROT_READ : 0) | (writable ? PROT_WRITE : 0) | (executable ? PROT_EXEC : 0);
}

void add_if_executable(const phost_mapped& detail, std::string_view name,
                       std::vector<Mapping>& list) {
  if ((detail.protection & PROT_EXEC) != 0) {
    list.push_back(
        {detail, std::string(name.empty() || name.starts_with("[anon:") ? "//anon" : name)});
  }
}

// "start-end rwxp offset major:minor inode path". Leaves the path.
phost_mapped take_fields(std::string_view& line) {
  auto detail = sized<phost_mapped>();
  detail.start = take_hex(line, '-');
  detail.length = take_hex(line, ' ') - detail.start;
  const std::string_view access = take_until(line, ' ');
  detail.protection =
      access.size() < 3 ? 0 : protection(access[0] == 'r', access[1] == 'w', access[2] == 'x');
  detail.offset = take_hex(line, ' ');
  const uint64_t major_number = take_hex(line, ':');
  detail.device = makedev(major_number, take_hex(line, ' '));
  detail.inode = leading_number<uint64_t>(take_until(line, ' '));
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
  return detail;
}

// Is given each mapping and its name in order of address, and returns whether to go on.
using Visitor = std::function<bool(const phost_mapped&, std::string_view)>;

void read_text(const Descriptor& maps, const Visitor& visit) {
  std::string pending;
  std::string name;
  char chunk[4096];
  for (ssize_t count = 0; (count = ::read(maps.get(), chunk, sizeof chunk)) > 0;) {
    pending.append(chunk, static_cast<size_t>(count));
    const size_t whole = pending.rfind('\n') + 1;
    for (std::string_view lines(pending.data(), whole); !lines.empty();) {
      std::string_view line = take_until(lines, '\n');
      const phost_mapped detail = take_fields(line);
      // A newline is the only byte that the kernel escapes.
      name = line;
      for (size_t at = 0; (at = name.find("\\012", at)) != std::string::npos;) {
        name.replace(at, 4, "\n");
      }
      if (!visit(detail, name)) {
        return;
      }
    }
    pending.erase(0, whole);
  }
}

// struct procmap_query of <linux/fs.h>, which Debian 12's headers lack.
struct Query {
  enum : uint8_t { readable = 1, writable = 2, executable = 4, covering_or_next = 0x10 };

  uint64_t size = sizeof(Query);
  uint64_t flags = covering_or_next;
  uint64_t address;
  uint64_t start;
  uint64_t end;
  uint64_t access;
  uint64_t page_size;
  uint64_t offset;
  uint64_t inode;
  uint32_t major_number;
  uint32_t minor_number;
  uint32_t name_size;
  uint32_t build_id_size;
  uint64_t name_address;
  uint64_t build_id_address;
};

// Visits the mappings that overlap a range.
void visit_range(int32_t tid, uint64_t start, uint64_t end, const Visitor& visit) {
  const Descriptor maps = open_maps(tid);
  while (start < end) {
    char name[PATH_MAX] = "";
    Query query{.address = start,
                .name_size = sizeof name,
                .name_address = reinterpret_cast<uintptr_t>(name)};
    if (::ioctl(maps.get(), _IOWR('f', 17, Query), &query) != 0) {
      break;
    }
    const auto allows = [&](uint64_t bit) { return (query.access & bit) != 0; };
    auto detail = sized<phost_mapped>();
    detail.protection =
        protection(allows(Query::readable), allows(Query::writable), allows(Query::executable));
    detail.start = query.start;
    detail.length = query.end - query.start;
    detail.offset = query.offset;
    detail.device = makedev(query.major_number, query.minor_number);
    detail.inode = query.inode;
    if (query.start >= end || !visit(detail, name)) {
      return;
    }
    start = query.end;
  }
  if (start < end && errno != ENOENT) {
    read_text(maps, [&](const phost_mapped& detail, std::string_view name) {
      return detail.start < end && (detail.start + detail.length <= start || visit(detail, name));
    });
  }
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
  const uint64_t deadline = monotonic_ns() + uint64_t{timeout_ms} * 1'000'000;
  Mappings mappings;
  read_text(open_maps(tid), [&](const phost_mapped& detail, std::string_view name) {
    add_if_executable(detail, name, mappings.list);
    mappings.timed_out = timeout_ms != 0 && monotonic_ns() > deadline;
    return !mappings.timed_out;
  });
  return mappings;
}

std::vector<Mapping> read_mappings_in(int32_t tid, uint64_t start, uint64_t length) {
  std::vector<Mapping> list;
  visit_range(tid, start, start + length, [&](const phost_mapped& detail, std::string_view name) {
    add_if_executable(detail, name, list);
    return true;
  });
  return list;
}

std::optional<phost_mapped> mapping_at(int32_t tid, uint64_t address) {
  std::optional<phost_mapped> found;
  visit_range(tid, address, address + 1, [&](const phost_mapped& detail, std::string_view) {
    found = detail;
    return false;
  });
  return found;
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
