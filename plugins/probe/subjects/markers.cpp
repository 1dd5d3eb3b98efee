#include "subjects/markers.hpp"

#include <debug-info/elf/tables.hpp>
#include <procfs/kernel_file.hpp>

#include "language/names.hpp"

namespace phost::probe {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr uint32_t marker_note = 3;

// A register, a number, or in brackets a sum of numbers and one register or symbol. Assemblers
// differ only in punctuation here: "-8(%rbp)", "total+4(%rip)", "$5", "[sp, 12]", "160(%r15)".
std::optional<Operand> parse_operand(Image& image, uint64_t site, std::string_view text) {
  constexpr std::string_view punctuation = "()[],+-%$# ";
  const char* counter = image.abi().program_counter;
  std::optional<Operand> base;
  uint64_t sum = 0;
  for (size_t at = 0; (at = text.find_first_not_of(punctuation, at)) != npos;) {
    const std::string_view word = text.substr(at, text.find_first_of(punctuation, at) - at);
    const char before = at > 0 ? text[at - 1] : ' ';
    at += word.size();
    if (word[0] >= '0' && word[0] <= '9') {
      if (before == ',' && text.ends_with(')')) {
        return std::nullopt;  // a scale
      }
      const auto value = word.starts_with("0x")
                             ? procfs::leading_number<uint64_t>(word.substr(2), 16)
                             : procfs::leading_number<uint64_t>(word);
      sum += before == '-' ? -value : value;
    } else if (counter == nullptr || word != counter) {
      if (base) {
        return std::nullopt;
      }
      if (const auto address = before != '%' ? image.data_address(word) : std::nullopt;
          address && (counter != nullptr || !image.register_named(word))) {
        base = image.relocated(*address, site);
      } else {
        base = image.register_named(word);
      }
      if (!base) {
        return std::nullopt;
      }
    }
  }
  Operand operand = base.value_or(Operand()).add(sum);
  operand.in_memory = text.find_first_of("([") != npos ||
                      (operand.base == Operand::Base::image && !text.starts_with('$'));
  return operand;
}

}  // namespace

std::vector<Marker> read_markers(const elf::File& file) {
  const elf::Section* base = file.section(".stapsdt.base");
  Elf_Data* notes = symbols::entries_of(file.section(".note.stapsdt"));
  std::vector<Marker> markers;
  GElf_Nhdr note;
  size_t name_at = 0;
  size_t at = 0;
  for (size_t next = 0; (next = gelf_getnote(notes, next, &note, &name_at, &at)) != 0;) {
    Reader in({static_cast<const uint8_t*>(notes->d_buf) + at, note.n_descsz},
              symbols::encoding_of(file));
    const uint64_t address = in.word();
    // A prelinker moves the sections, and leaves the notes as they were.
    const uint64_t noted_base = in.word();
    const uint64_t shift = base != nullptr ? base->header.sh_addr - noted_base : 0;
    const uint64_t semaphore = in.word();
    std::string_view texts = as_text(in.rest());
    if (in.ok() && note.n_type == marker_note) {
      const auto take = [&] { return std::string(procfs::take_until(texts, '\0')); };
      markers.push_back(
          {take(), take(), address + shift, semaphore != 0 ? semaphore + shift : 0, take()});
    }
  }
  return markers;
}

bool is_shadowed(const elf::File& file, uint64_t semaphore) {
  const uint64_t page = ::sysconf(_SC_PAGESIZE);
  const uint64_t offset = file.offset_of(semaphore).value_or(0);
  return std::ranges::any_of(file.segments(), [&](const GElf_Phdr& segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0 &&
           segment.p_vaddr + segment.p_memsz <= semaphore &&
           (segment.p_offset + segment.p_filesz - 1) / page == offset / page;
  });
}

std::vector<Variable> marker_variables(Image& image, const Marker& marker) {
  // Each is SIZE@OPERAND, and an operand can hold a space after a comma.
  std::vector<std::string> operands;
  for (const std::string_view word : words_of(marker.operands)) {
    (!operands.empty() && operands.back().ends_with(',') ? operands.back().append(" ")
                                                         : operands.emplace_back())
        .append(word);
  }
  std::vector<Variable> variables;
  for (const std::string& text : operands) {
    const size_t at = text.find('@');
    const int size = at != npos ? procfs::leading_number<int8_t>(text) : image.file().word_size();
    const Type type = {Type::Kind::number, static_cast<uint64_t>(std::abs(size)), size < 0};
    variables.push_back({"arg" + std::to_string(variables.size() + 1), Variable::Role::parameter,
                         [=] { return Type(type); },
                         [=] { return (size < 0 ? "s" : "u") + std::to_string(type.size * 8); },
                         [&image, site = marker.address, operand = text.substr(at + 1)] {
                           return parse_operand(image, site, operand);
                         }});
  }
  return variables;
}

}  // namespace phost::probe
