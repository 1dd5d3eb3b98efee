// Lists a function: capstone gives its instructions, and the symbols plugin its extent and lines.
#include <fmt/core.h>
#include <phost/draft/listing.h>
#include <phost/draft/symbols.h>

#include <array>
#include <elf-object/locator.hpp>
#include <phost/cxx/plugin.hpp>
#include <set>

#include "disassembler.hpp"
#include "source_files.hpp"

namespace phost::annotate {
namespace {

class Lister {
 public:
  explicit Lister(const phost_host& host)
      : symbols_(host, PHOST_SYMBOLS_ID), locator_(host), sources_(locator_.symfs()) {}

  void list(const phost_listing_request& request) {
    object_ = request.object;
    const elf::File& file = open_object();
    Disassembler disassembler(file, (request.flags & PHOST_LISTING_INTEL_SYNTAX) != 0);
    const bool with_source = (request.flags & PHOST_LISTING_SOURCE) != 0;
    std::set<uint64_t> starts(request.known, request.known + request.known_count);
    const uint64_t last_known = starts.empty() ? request.start : *starts.rbegin();
    const auto is_inside = [&](uint64_t offset) {
      if (offset >= file.size() || !file.address_of(offset)) {
        return false;
      }
      const phost_location function = locate(offset, 0).back();
      return offset <= last_known ||
             (function.symbol != nullptr && offset - function.symbol_offset == request.start);
    };

    for (uint64_t offset = request.start; is_inside(offset);) {
      std::array<uint8_t, Disassembler::longest> bytes{};
      const auto code = std::span(bytes).first(std::min(bytes.size(), file.size() - offset));
      if (!file.read(offset, code)) {
        throw Error(PHOST_FAILED, "its file cannot be read");
      }
      const uint64_t address = *file.address_of(offset);
      Decoded decoded = disassembler.decode(code, address);
      if (const auto target = decoded.target ? file.offset_of(*decoded.target) : std::nullopt) {
        starts.insert(*target);
        decoded.text += name_of(*target);
      }
      // Decoding from the middle of an instruction would invent others. So what follows one of
      // unknown length is passed over, up to a sample, a branch's target or another source line.
      if (decoded.length == 0) {
        const uint32_t line = locate(offset, PHOST_RESOLVE_LINES).front().line;
        for (uint64_t next = offset + ++decoded.length;
             !starts.contains(next) && is_inside(next) &&
             locate(next, PHOST_RESOLVE_LINES).front().line == line;
             ++next) {
          ++decoded.length;
        }
      }
      if (decoded.text.empty()) {
        decoded.text = fmt::format("({} bytes not decoded)", decoded.length);
      }
      phost_instruction instruction{sizeof instruction, decoded.length, offset, address,
                                    decoded.text.c_str()};
      if (with_source) {
        add_source(instruction);
      }
      request.put(request.context, &instruction);
      offset += decoded.length;
    }
  }

 private:
  const elf::File& open_object() {
    if (object_->kind != PHOST_OBJECT_FILE && object_->kind != PHOST_OBJECT_VDSO) {
      throw Error(PHOST_UNSUPPORTED, "only code in programs and libraries can be listed");
    }
    std::unique_ptr<elf::File>& file = files_[object_];
    if (!file) {
      file = locator_.open(*object_, sizeof(void*));
    }
    if (!file || file->has_changed()) {
      throw Error(PHOST_BAD_INPUT, "the file that ran is missing or has changed",
                  "add it with 'phost buildid-cache --add', or name its root with --symfs");
    }
    return *file;
  }

  // Valid until the next call.
  std::span<const phost_location> locate(uint64_t offset, uint32_t detail) {
    // The address only says that a vdso is of phost's own word size, as in open_object.
    const phost_frame frame{UINTPTR_MAX, offset, object_};
    return {locations_.data(), symbols_->resolve(symbols_.get(), &frame, 0, detail,
                                                 locations_.data(), locations_.size())};
  }

  std::string name_of(uint64_t offset) {
    const phost_location& function = locate(offset, 0).back();
    if (function.symbol == nullptr) {
      return "";
    }
    return function.symbol_offset == 0
               ? fmt::format(" <{}>", function.symbol)
               : fmt::format(" <{}+{:#x}>", function.symbol, function.symbol_offset);
  }

  void add_source(phost_instruction& instruction) {
    const phost_location& place =
        locate(instruction.offset, PHOST_RESOLVE_LINES | PHOST_RESOLVE_INLINES).front();
    instruction.inlined = place.inlined != 0 ? place.symbol : nullptr;
    if (place.file != nullptr) {
      instruction.file = place.file;
      instruction.line = place.line;
      instruction.source = sources_.line(*object_, place.file, place.line);
    }
  }

  Instance<phost_symbols> symbols_;
  elf::Locator locator_;
  SourceFiles sources_;
  std::map<const phost_object*, std::unique_ptr<elf::File>> files_;
  const phost_object* object_ = nullptr;       // being listed
  std::array<phost_location, 2> locations_{};  // the innermost, and the function that holds it
};

phost_status list(void* instance, const phost_listing_request* request, phost_error* error) {
  return guard(error, [&] { static_cast<Lister*>(instance)->list(*request); });
}

constexpr phost_listing table = {
    .size = sizeof(phost_listing),
    .open = open_instance<Lister>,
    .list = list,
    .close = close_instance<Lister>,
};
constexpr phost_interface provides[] = {{PHOST_LISTING_ID, "capstone", &table}, {}};
constexpr const char* needs[] = {PHOST_SYMBOLS_ID, nullptr};

}  // namespace
}  // namespace phost::annotate

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "annotate",
    .version = PHOST_VERSION,
    .summary = "a function's instructions and source lines, through capstone",
    .provides = phost::annotate::provides,
    .needs = phost::annotate::needs,
};
