#include "jit/jitdump.hpp"

#include <sys/stat.h>

#include <elf-object/regular_file.hpp>

namespace phost::symbols {
namespace {

constexpr uint32_t code_load = 0;
constexpr uint32_t code_move = 1;
constexpr uint64_t record_header_size = 16;
constexpr uint64_t processor_clock_flag = 1;

}  // namespace

bool Jitdump::read_header() {
  uint8_t bytes[40];
  if (!elf::read_at(file_.get(), 0, bytes, sizeof bytes)) {
    return false;
  }
  const std::string_view magic = as_text(bytes).substr(0, 4);
  if (magic != "JiTD" && magic != "DTiJ") {
    return false;
  }
  encoding_.big_endian = magic == "JiTD";
  const Reader header(bytes, encoding_);
  consumed_ = std::max<uint64_t>(header.at(8).u32(), sizeof bytes);
  times_compare_ = (header.at(32).u64() & processor_clock_flag) == 0;
  return true;
}

void Jitdump::update(Names& names) {
  struct stat status{};
  if (fstat(file_.get(), &status) != 0 || (consumed_ == 0 && !read_header())) {
    return;
  }
  const auto size = static_cast<uint64_t>(status.st_size);
  // Enough for a record's fields and name. Its code is skipped.
  uint8_t bytes[4096];
  while (consumed_ + record_header_size <= size) {
    const size_t length = std::min<uint64_t>(size - consumed_, sizeof bytes);
    if (!elf::read_at(file_.get(), consumed_, bytes, length)) {
      return;
    }
    Reader header({bytes, length}, encoding_);
    const uint32_t kind = header.u32();
    const uint64_t record_size = header.u32();
    if (record_size < record_header_size || record_size > size - consumed_) {
      return;
    }
    const Reader record({bytes, std::min<size_t>(length, record_size)}, encoding_);
    add_record(kind, record.at(header.position()), names);
    consumed_ += record_size;
  }
}

void Jitdump::add_record(uint32_t kind, Reader record, Names& names) {
  if (kind != code_load && kind != code_move) {
    return;
  }
  const uint64_t time_ns = record.u64();
  record.skip(kind == code_move ? 24 : 16);  // pid, tid, vma, and the old address of a move
  CodeMap::Function function = {
      .start = record.u64(), .size = record.u64(), .time_ns = times_compare_ ? time_ns : 0};
  const char*& name = names_by_index_[record.u64()];
  if (kind == code_load) {
    name = names.keep(demangle(record.padded_text(record.remaining())));
  }
  if (record.ok() && name != nullptr) {
    function.name = name;
    code_.add(function);
  }
}

}  // namespace phost::symbols
