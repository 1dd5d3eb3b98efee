#include "debug-info/dwarf/line_table.hpp"

#include "debug-info/dwarf/entries.hpp"
#include "elf-object/leb128.hpp"

namespace phost::symbols {
namespace {

std::string_view take_text(Reader& in) { return in.padded_text(as_text(in.rest()).find('\0') + 1); }

// One field of a version 5 file or folder.
struct Field {
  std::string_view text;
  uint64_t number = 0;
};

std::optional<Field> take_field(Reader& in, uint64_t form, const Sections& sections,
                                size_t offset_size) {
  switch (form) {
    case DW_FORM_string:
      return Field{take_text(in)};
    case DW_FORM_strp:
    case DW_FORM_line_strp: {
      Reader strings = sections.reader(form == DW_FORM_strp ? ".debug_str" : ".debug_line_str");
      strings.skip(in.number(offset_size));
      return Field{take_text(strings)};
    }
    case DW_FORM_udata:
      return Field{.number = take_leb128(in)};
    case DW_FORM_data1:
      return Field{.number = in.u8()};
    case DW_FORM_data2:
      return Field{.number = in.u16()};
    case DW_FORM_data4:
      return Field{.number = in.u32()};
    case DW_FORM_data8:
      return Field{.number = in.u64()};
    case DW_FORM_data16:
    case DW_FORM_block:
      in.skip(form == DW_FORM_block ? take_leb128(in) : 16);
      return Field{};
    default:
      return std::nullopt;
  }
}

void prepend_folder(std::string& path, std::string_view folder) {
  if (!path.starts_with('/') && !folder.empty()) {
    path.insert(0, folder.ends_with('/') ? "" : "/").insert(0, folder);
  }
}

}  // namespace

struct LineTable::Header {
  uint8_t instruction_size;
  bool keeps_statements;
  bool starts_as_statement;
  int8_t line_base;
  uint8_t line_range;
  uint8_t first_special;
  Bytes operand_counts;  // of the standard opcodes, from 1
};

LineTable::LineTable(const Sections& sections, uint64_t offset, std::string_view folder, Keep keep)
    : unit_folder_(folder) {
  Reader section = sections.reader(".debug_line").at(offset);
  const uint32_t short_length = section.u32();
  const size_t offset_size = short_length == UINT32_MAX ? 8 : 4;
  Reader unit(section.take(offset_size == 8 ? section.u64() : short_length), section.encoding());
  const uint16_t version = unit.u16();
  unit.skip(version >= 5 ? 2 : 0);  // the sizes of an address and a segment selector
  Reader in(unit.take(unit.number(offset_size)), unit.encoding());

  Header header{.instruction_size = in.u8(), .keeps_statements = keep == Keep::statements};
  in.skip(version >= 4 ? 1 : 0);  // operations per instruction
  header.starts_as_statement = in.u8() != 0;
  header.line_base = static_cast<int8_t>(in.u8());
  header.line_range = in.u8();
  header.first_special = in.u8();
  header.operand_counts = in.take(header.first_special - uint64_t{1});
  if (!in.ok() || version < 2 || version > 5 || header.line_range == 0) {
    return;
  }
  if (version >= 5) {
    folders_ = read_names(in, sections, offset_size);
    files_ = read_names(in, sections, offset_size);
  } else {
    read_old_names(in);
  }
  if (keep != Keep::names) {
    run(unit, header);
    sequences_.sort();
  }
}

// Before version 5, both lists count from 1.
void LineTable::read_old_names(Reader& in) {
  folders_.emplace_back();
  for (std::string_view name; !(name = take_text(in)).empty();) {
    folders_.push_back({name});
  }
  files_.emplace_back();
  for (std::string_view name; !(name = take_text(in)).empty();) {
    files_.push_back({name, take_leb128(in)});
    take_leb128(in);  // its time
    take_leb128(in);  // its size
  }
}

std::vector<LineTable::File> LineTable::read_names(Reader& in, const Sections& sections,
                                                   size_t offset_size) {
  std::vector<std::pair<uint64_t, uint64_t>> columns(in.u8());
  for (auto& [meaning, form] : columns) {
    meaning = take_leb128(in);
    form = take_leb128(in);
  }
  std::vector<File> files;
  for (uint64_t count = take_leb128(in); count > 0 && count <= in.remaining(); --count) {
    File& file = files.emplace_back();
    for (const auto& [meaning, form] : columns) {
      const std::optional<Field> field = take_field(in, form, sections, offset_size);
      if (!field) {
        in.skip(in.remaining());
        return {};
      }
      if (meaning == DW_LNCT_path) {
        file.name = field->text;
      } else if (meaning == DW_LNCT_directory_index) {
        file.folder = field->number;
      }
    }
  }
  return files;
}

void LineTable::run(Reader program, const Header& header) {
  constexpr Row initial = {.address = 0, .file = 1, .line = 1};
  Row row = initial;
  auto first = static_cast<uint32_t>(rows_.size());
  bool is_statement = header.starts_as_statement;
  bool ends_prologue = false;
  const auto emit = [&] {
    if (header.keeps_statements && is_statement &&
        !is_discarded(rows_.size() > first ? rows_[first].address : row.address)) {
      statements_.push_back({row, std::exchange(ends_prologue, false)});
    }
    // Of several rows at one address, the last holds.
    if (rows_.size() > first && rows_.back().address == row.address) {
      rows_.back() = row;
    } else if (rows_.size() == first || rows_.back().line != row.line ||
               rows_.back().file != row.file) {
      rows_.push_back(row);
    }
  };
  const auto end_sequence = [&] {
    if (rows_.size() > first && !is_discarded(rows_[first].address)) {
      sequences_.add(rows_[first].address, row.address,
                     {first, static_cast<uint32_t>(rows_.size())});
      first = static_cast<uint32_t>(rows_.size());
    }
    rows_.resize(first);
    row = initial;
    is_statement = header.starts_as_statement;
    ends_prologue = false;
  };
  const auto advance = [&](uint64_t count) { row.address += count * header.instruction_size; };

  while (program.remaining() > 0) {
    const uint8_t opcode = program.u8();
    if (opcode >= header.first_special) {
      const auto special = static_cast<uint8_t>(opcode - header.first_special);
      advance(special / header.line_range);
      row.line += header.line_base + special % header.line_range;
      emit();
      continue;
    }
    switch (opcode) {
      case 0: {
        Reader extended(program.take(take_leb128(program)), program.encoding());
        const uint8_t kind = extended.u8();
        if (kind == DW_LNE_end_sequence) {
          end_sequence();
        } else if (kind == DW_LNE_set_address) {
          row.address = extended.number(extended.remaining());
        }
        break;
      }
      case DW_LNS_copy:
        emit();
        break;
      case DW_LNS_advance_pc:
        advance(take_leb128(program));
        break;
      case DW_LNS_advance_line:
        row.line += take_leb128(program, true);
        break;
      case DW_LNS_set_file:
        row.file = take_leb128(program);
        break;
      case DW_LNS_negate_stmt:
        is_statement = !is_statement;
        break;
      case DW_LNS_set_prologue_end:
        ends_prologue = true;
        break;
      case DW_LNS_const_add_pc:
        advance((UINT8_MAX - header.first_special) / header.line_range);
        break;
      case DW_LNS_fixed_advance_pc:
        row.address += program.u16();
        break;
      default:
        for (uint8_t count = header.operand_counts[opcode - 1]; count > 0; --count) {
          take_leb128(program);
        }
    }
  }
}

const LineTable::Row* LineTable::find(uint64_t address) const {
  const auto* sequence = sequences_.find(address);
  if (sequence == nullptr) {
    return nullptr;
  }
  // The first row is at the sequence's start, so it needs no test.
  return std::partition_point(&rows_[sequence->value.first] + 1, rows_.data() + sequence->value.end,
                              [&](const Row& row) { return row.address <= address; }) -
         1;
}

const char* LineTable::path(uint64_t file) {
  if (file >= files_.size() || files_[file].name.empty()) {
    return nullptr;
  }
  File& entry = files_[file];
  if (entry.path.empty()) {
    entry.path = entry.name;
    // Folder 0 is the unit's own, and the others are relative to it.
    const bool own = entry.folder == 0 && !unit_folder_.empty();
    if (!own && entry.folder < folders_.size()) {
      prepend_folder(entry.path, folders_[entry.folder].name);
    }
    prepend_folder(entry.path, unit_folder_);
  }
  return entry.path.c_str();
}

}  // namespace phost::symbols
