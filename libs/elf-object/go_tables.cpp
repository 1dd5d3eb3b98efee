#include "go_tables.hpp"

#include <algorithm>

#include "leb128.hpp"

namespace phost::elf {
namespace {

// Words of the module's description. A table takes three: its address, length and capacity.
enum ModuleWord : size_t {
  header_word = 0,
  names_word = 1,
  unit_files_word = 4,
  files_word = 7,
  values_word = 10,
  functions_word = 13,
  text_word = 22,
  word_limit = 64,
};

// Offsets in a function's record. More tables of values follow it, and then its data's offsets.
enum FunctionMember : size_t {
  name_member = 4,
  frame_table_member = 16,
  file_table_member = 20,
  line_table_member = 24,
  table_count_member = 28,
  unit_member = 32,
};
constexpr uint32_t inline_table = 2;
constexpr uint32_t inline_data = 3;
constexpr size_t deepest_inlining = 511;
constexpr size_t longest_text = 16 << 10;

uint64_t word_at(const Reader& module, size_t index) {
  return module.at(index * module.encoding().word_size).word();
}

// To the end of the section that holds the address.
Bytes bytes_from(const File& file, uint64_t address) {
  for (const Section& section : file.sections()) {
    const uint64_t offset = address - section.header.sh_addr;
    if ((section.header.sh_flags & SHF_ALLOC) != 0 && section.header.sh_type != SHT_NOBITS &&
        offset < section.header.sh_size) {
      return Reader(File::bytes(section)).at(offset).rest();
    }
  }
  return {};
}

// Null unless a whole string starts there.
const char* text_at(const Reader& table, uint32_t offset) {
  const std::string_view text = as_text(table.at(offset).rest()).substr(0, longest_text);
  const bool starts = offset == 0 || table.at(offset - 1).u8() == 0;
  return starts && text.contains('\0') ? text.data() : nullptr;
}

}  // namespace

// Only a symbol would say where the module's description is. It starts with the address of the
// tables' header and that of the names, which follow the header closely.
std::optional<GoTables> GoTables::find(const File& file) {
  constexpr uint64_t longest_header = 128;
  const Encoding encoding{file.big_endian(), static_cast<uint8_t>(file.word_size())};
  for (const std::string_view name : {".go.module", ".noptrdata"}) {
    const Section* section = file.section(name);
    for (Reader data(section != nullptr ? File::bytes(*section) : Bytes(), encoding);
         data.remaining() != 0; data.word()) {
      const Reader module(data.rest(), encoding);
      if (word_at(module, names_word) - word_at(module, header_word) - 1 < longest_header) {
        if (GoTables tables; tables.read_module(file, module)) {
          return tables;
        }
      }
    }
  }
  return std::nullopt;
}

bool GoTables::read_module(const File& file, Reader module) {
  constexpr Layout layouts[] = {{0xfffffff0, 38, 40, 20, 12, 16}, {0xfffffff1, 40, 44, 16, 4, 8}};
  const auto from = [&](size_t word) {
    return Reader(bytes_from(file, word_at(module, word)), module.encoding());
  };
  const auto table = [&](size_t word) {
    return Reader(from(word).take(word_at(module, word + 1)), module.encoding());
  };
  if (word_at(module, names_word + 1) != word_at(module, names_word + 2)) {
    return false;
  }
  Reader header = from(header_word);
  const Layout* layout = std::ranges::find(layouts, header.u32(), &Layout::magic);
  if (layout == std::end(layouts)) {
    return false;
  }
  layout_ = *layout;
  header.skip(2);
  instruction_unit_ = header.u8();
  header.skip(1);
  text_ = word_at(module, text_word);
  names_ = table(names_word);
  unit_files_ = from(unit_files_word);  // Releases differ in the unit of its length.
  files_ = table(files_word);
  values_ = table(values_word);
  functions_ = table(functions_word);
  function_count_ = std::min<uint64_t>(header.word(), functions_.remaining() / 8);

  // From Go 1.26 on the member after the data's base is the tables' end, wherever the two lie.
  size_t data_base = layout_.data_base_word;
  if (file.section(".go.module") != nullptr) {
    const uint64_t end = word_at(module, header_word) + from(header_word).remaining();
    while (data_base < word_limit && word_at(module, data_base + 1) != end) {
      ++data_base;
    }
  }
  function_data_ = data_base < word_limit ? from(data_base) : Reader();
  return true;
}

// One more pair marks the end of the last function.
uint64_t GoTables::start_of(uint64_t index) const { return text_ + functions_.at(8 * index).u32(); }

GoTables::Function GoTables::function(uint64_t index) const {
  const Bytes record = functions_.at(functions_.at(8 * index + 4).u32()).rest();
  return {start_of(index), Reader(record, functions_.encoding())};
}

std::vector<GoTables::Extent> GoTables::functions() const {
  std::vector<Extent> extents;
  for (uint64_t index = 0; index < function_count_; ++index) {
    if (const char* name = text_at(names_, function(index).record.at(name_member).u32())) {
      extents.push_back({name, start_of(index), start_of(index + 1)});
    }
  }
  return extents;
}

std::optional<GoTables::Function> GoTables::function_at(uint64_t address) const {
  if (address < start_of(0) || address >= start_of(function_count_)) {
    return std::nullopt;
  }
  uint64_t index = 0;
  for (uint64_t end = function_count_; end - index > 1;) {
    const uint64_t middle = (index + end) / 2;
    (start_of(middle) <= address ? index : end) = middle;
  }
  return function(index);
}

// A table is pairs of a change in the value, with its sign in the lowest bit, and the length of
// the code that the value then holds for. Nothing stands for -1 too.
std::optional<uint32_t> GoTables::value_at(uint32_t table, uint64_t offset) const {
  uint32_t value = UINT32_MAX;
  uint64_t end = 0;
  for (Reader in = values_.at(table); table != 0 && in.ok();) {
    const auto change = static_cast<uint32_t>(take_leb128(in));
    if (change == 0 && end != 0) {
      break;
    }
    value += (change >> 1) ^ -(change & 1);
    end += take_leb128(in) * instruction_unit_;
    if (offset < end) {
      return value != UINT32_MAX ? std::optional(value) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::optional<uint32_t> GoTables::frame_size_at(uint64_t address) const {
  return function_at(address).and_then([&](const Function& holder) {
    return value_at(holder.record.at(frame_table_member).u32(), address - holder.start);
  });
}

// The record is empty if the code is inlined but the data cannot be found.
std::optional<Reader> GoTables::inlined_call(const Reader& record, uint64_t offset) const {
  const auto following = [&](uint64_t index) {
    return record.at(layout_.function_size + 4 * index).u32();
  };
  const uint64_t tables = record.at(table_count_member).u32();
  const std::optional<uint32_t> index =
      tables > inline_table ? value_at(following(inline_table), offset) : std::nullopt;
  if (!index) {
    return std::nullopt;
  }
  return Reader(function_data_.at(following(tables + inline_data) + *index * layout_.call_size)
                    .take(layout_.call_size),
                record.encoding());
}

// Empty for padding, and for C code between two functions.
std::optional<phost_location> GoTables::line_at(const Reader& record, uint64_t offset) const {
  const std::optional<uint32_t> file = value_at(record.at(file_table_member).u32(), offset);
  const std::optional<uint32_t> line = value_at(record.at(line_table_member).u32(), offset);
  if (!file || !line) {
    return std::nullopt;
  }
  const uint64_t index = uint64_t{record.at(unit_member).u32()} + *file;
  return phost_location{.file = text_at(files_, unit_files_.at(4 * index).u32()), .line = *line};
}

void GoTables::describe(uint64_t address, uint32_t detail, std::vector<phost_location>& out) const {
  const std::optional<Function> holder = function_at(address);
  uint64_t offset = holder ? address - holder->start : 0;
  if (!holder || !line_at(holder->record, offset)) {
    return;
  }
  const Reader& record = holder->record;
  const auto add = [&](const char* name, bool with_line) -> phost_location& {
    const auto line = with_line ? line_at(record, offset) : std::nullopt;
    out.push_back(line.value_or(phost_location{}));
    out.back().symbol = name;
    return out.back();
  };
  bool with_lines = (detail & PHOST_RESOLVE_LINES) != 0;
  const size_t first = out.size();
  // Each inlined call names an instruction that is at its caller's line.
  while (const auto call =
             (detail & PHOST_RESOLVE_INLINES) != 0 ? inlined_call(record, offset) : std::nullopt) {
    const char* name = text_at(names_, call->at(layout_.call_name).u32());
    if (call->remaining() == 0 || name == nullptr || out.size() - first == deepest_inlining) {
      out.resize(first);
      with_lines = false;  // It would be another function's.
      break;
    }
    add(name, with_lines).inlined = 1;
    offset = call->at(layout_.call_site).u32();
  }
  add(text_at(names_, record.at(name_member).u32()), with_lines).symbol_offset =
      address - holder->start;
}

}  // namespace phost::elf
