#include "debug-info/dwarf/sections.hpp"

#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "debug-info/elf/tables.hpp"

namespace phost::symbols {
namespace {

constexpr uint64_t largest_section = uint64_t{4} << 30;
constexpr uint64_t worth_a_thread = 128 << 10;
constexpr uint32_t zstd_format = 2;  // ELFCOMPRESS_ZSTD, which older headers lack

const elf::Section* find_section(const elf::File& file, std::string_view name) {
  const std::string plain(name);
  for (const std::string& form : {plain, plain + ".dwo", ".z" + plain.substr(1)}) {
    if (const elf::Section* section = file.section(form)) {
      return section;
    }
  }
  return nullptr;
}

// One byte longer than `size`. Huge pages spare a large section thousands of faults.
MemoryMap allocate(uint64_t size) {
  if (size > largest_section) {
    throw Error(PHOST_BAD_INPUT, "the section is too large");
  }
  MemoryMap memory(size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  madvise(memory.data(), memory.size(), MADV_HUGEPAGE);
  return memory;
}

std::span<uint8_t> content(const MemoryMap& memory) { return {memory.data(), memory.size() - 1}; }

bool inflate(uint32_t format, Bytes in, std::span<uint8_t> out) {
  if (format == zstd_format) {
    return ZSTD_decompress(out.data(), out.size(), in.data(), in.size()) == out.size();
  }
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return format == ELFCOMPRESS_ZLIB && state &&
         libdeflate_zlib_decompress(state.get(), in.data(), in.size(), out.data(), out.size(),
                                    nullptr) == LIBDEFLATE_SUCCESS;
}

// No real section of some size packs a hundredfold.
bool is_plausible(uint64_t size, uint64_t packed_size) {
  return size <= std::max<uint64_t>(64 << 20, packed_size * 100);
}

MemoryMap unpack(const elf::File& file, const elf::Section& section) try {
  MemoryMap stored = allocate(section.header.sh_size);
  if (!file.read(section.header.sh_offset, content(stored))) {
    return {};
  }
  Reader packed(content(stored), encoding_of(file));
  uint32_t format = ELFCOMPRESS_ZLIB;
  uint64_t size = 0;
  if ((section.header.sh_flags & SHF_COMPRESSED) != 0) {
    format = packed.u32();
    packed.skip(file.word_size() - 4);
    size = packed.word();
    packed.word();  // its alignment
  } else if (section.name.starts_with(".z")) {
    packed = Reader(content(stored), {.big_endian = true}).at(4);  // after "ZLIB"
    size = packed.u64();
  } else {
    return stored;
  }
  if (!is_plausible(size, stored.size())) {
    return {};
  }
  MemoryMap unpacked = allocate(size);
  return inflate(format, packed.rest(), content(unpacked)) ? std::move(unpacked) : MemoryMap();
} catch (const Error&) {
  return {};
}

}  // namespace

Bytes section_in(const SectionMap& sections, std::string_view name) {
  const auto found = sections.find(name);
  return found != sections.end() ? found->second : Bytes();
}

bool has_dwarf(const elf::File& file) { return find_section(file, ".debug_info") != nullptr; }

Sections::Sections(const elf::File& file, std::span<const std::string_view> wanted)
    : encoding_(encoding_of(file)) {
  struct Job {
    std::string_view name;
    const elf::Section* section;
    MemoryMap memory;
  };
  std::vector<Job> jobs;
  for (const std::string_view name : wanted) {
    if (const elf::Section* section = find_section(file, name)) {
      jobs.push_back({name, section});
    }
  }
  // The largest decides when all are ready, so it starts first and shares its processor with none.
  const auto size_of = [](const Job& job) { return job.section->header.sh_size; };
  std::ranges::sort(jobs, std::greater(), size_of);
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = 0; (index = next++) < jobs.size();) {
      jobs[index].memory = unpack(file, *jobs[index].section);
    }
  };
  std::vector<std::future<void>> helpers;
  for (size_t i = 1; i < std::min<size_t>(jobs.size(), std::thread::hardware_concurrency()) &&
                     size_of(jobs[i]) >= worth_a_thread;
       ++i) {
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, work));
  }
  work();
  std::ranges::for_each(helpers, &std::future<void>::get);
  for (Job& job : jobs) {
    if (job.memory.size() > 1) {
      map_[job.name] = content(job.memory);
      storage_.push_back(std::move(job.memory));
    }
  }
}

}  // namespace phost::symbols
