#include "subjects/elf_subject.hpp"

#include <fmt/core.h>

#include <debug-info/elf/tables.hpp>
#include <debug-info/function_entries.hpp>

#include "dwarf/scopes.hpp"
#include "language/names.hpp"
#include "subjects/markers.hpp"
#include "subjects/source_text.hpp"

namespace phost::probe {

using symbols::SymbolTable;

namespace {

constexpr size_t longest_group = 63;

std::string readable(const SymbolTable::Entry& symbol) {
  return symbols::demangle(symbols::without_version(symbol.value.name));
}

std::string without_blanks(std::string text) {
  std::erase_if(text, [](char letter) { return blanks.contains(letter); });
  return text;
}

// perf's: the file's name up to its first character that no identifier has.
std::string group_of(std::string_view path) {
  const std::string name = "probe_" + std::string(path.substr(path.rfind('/') + 1));
  return name.substr(0, std::min(identifier_length(name), longest_group));
}

}  // namespace

ElfSubject::ElfSubject(const Context& context, std::unique_ptr<elf::File> file, bool is_kernel)
    : context_(context),
      is_kernel_(is_kernel),
      object_(file_object(file->path().c_str())),
      module_(context.host, context.files, object_, std::move(file)),
      image_(context.host, module_, is_kernel) {}

Encoding ElfSubject::encoding() const { return symbols::encoding_of(module_.file()); }

Index* ElfSubject::index() {
  if (symbols::DebugInfo* info = module_.debug_info(with_variables_); info != nullptr && !index_) {
    index_.emplace(*info);
    if (with_variables_) {
      locations_.emplace(image_, info->session());
    }
  }
  return index_ ? &*index_ : nullptr;
}

Index& ElfSubject::required_index() {
  if (index() == nullptr) {
    throw bad_probe(fmt::format("lines and variables need DWARF, and {} has none", object_.path),
                    "compile it with -g, install its debug package, or set DEBUGINFOD_URLS");
  }
  return *index_;
}

ElfSubject::Spots ElfSubject::symbol_entries(const std::string& name) {
  Spots spots;
  if (!is_glob(name)) {
    for (const uint64_t offset : symbols::function_entries(module_, name)) {
      spots.push_back({symbols::demangle(symbols::without_version(name)),
                       module_.file().address_of(offset).value_or(0)});
    }
    return spots;
  }
  for (const SymbolTable::Entry& symbol : module_.symbols().entries()) {
    if (symbol.value.sized && !symbol.value.indirect && !symbols::is_piece(symbol.value.name) &&
        matches(name, readable(symbol))) {
      spots.push_back({readable(symbol), symbol.start});
    }
  }
  if (spots.empty()) {
    throw bad_probe(fmt::format("no function of {} matches \"{}\"", object_.path, name),
                    "`phost probe -F` lists them");
  }
  return spots;
}

// The symbol table knows aliases and versions, and DWARF knows the inlined calls.
ElfSubject::Spots ElfSubject::entries(const Point& point, bool with_instances) {
  Spots spots;
  for (Instance& instance :
       index() != nullptr ? index_->named(point.function) : std::vector<Instance>()) {
    const SymbolTable::Entry* symbol = module_.symbols().find(instance.start);
    // No call enters at a piece, but a line can lie in one.
    const bool entered =
        symbol == nullptr ||
        (!symbol->value.indirect && (point.line.value_or(0) != 0 || !point.pattern.empty() ||
                                     !symbols::is_piece(symbol->value.name)));
    if (instance.inlined() ? !context_.has(PHOST_PROBE_NO_INLINES) : entered) {
      const bool by_glob = is_glob(point.function);
      spots.push_back(
          {by_glob ? function_name(instance.entry()) : symbols::demangle(point.function),
           instance.start, std::move(instance)});
    }
  }
  Spots named;
  try {
    named = symbol_entries(point.function);
  } catch (const Error&) {
    if (spots.empty()) {
      throw;
    }
  }
  for (Spot& spot : named) {
    if (std::ranges::count(spots, spot.address, &Spot::address) != 0) {
      continue;
    }
    if (with_instances && index_) {
      if (std::vector<Instance> holders = index_->at(spot.address); !holders.empty()) {
        spot.instance = std::move(holders.front());
      }
    }
    spots.push_back(std::move(spot));
  }
  if (!point.file.empty() &&
      std::erase_if(spots,
                    [&](const Spot& spot) {
                      return !spot.instance ||
                             !same_file(index_->declaration(spot.instance->entry()).file,
                                        point.file);
                    }) != 0 &&
      spots.empty()) {
    throw bad_probe(fmt::format("{} is not defined in {}", point.function, point.file));
  }
  return spots;
}

// Every copy of the function, or of the file's functions. Each has its instance.
ElfSubject::Spots ElfSubject::copies(const Point& point) {
  Index& dwarf = required_index();
  Spots spots;
  if (point.function.empty()) {
    for (Instance& instance : dwarf.declared_in(point.file)) {
      spots.push_back({function_name(instance.entry()), instance.start, std::move(instance)});
    }
  } else {
    spots = entries(point, true);
    std::erase_if(spots, [](const Spot& spot) { return !spot.instance; });
  }
  if (spots.empty()) {
    throw bad_probe(fmt::format("the DWARF of {} has no code of {}", object_.path,
                                point.function.empty() ? point.file : point.function),
                    "check the name, and that it was compiled with -g");
  }
  return spots;
}

ElfSubject::Spots ElfSubject::at_line(const Point& point) {
  Spots spots;
  std::map<std::string_view, uint32_t> innermost;  // by file: the last function that has the line
  for (Spot& copy : copies(point)) {
    const SourceLine declared = index_->declaration(copy.instance->entry());
    const uint32_t line = *point.line + (point.function.empty() ? 0 : declared.line);
    if (line < declared.line) {
      continue;
    }
    const std::map<uint32_t, uint64_t> stops = index_->stops(*copy.instance);
    if (const auto stop = stops.find(line); stop != stops.end()) {
      copy.address = stop->second;
      innermost[declared.file] = std::max(innermost[declared.file], declared.line);
      spots.push_back(std::move(copy));
    }
  }
  std::erase_if(spots, [&](const Spot& spot) {
    const SourceLine declared = index_->declaration(spot.instance->entry());
    return point.function.empty() && declared.line < innermost[declared.file];
  });
  return spots;
}

ElfSubject::Spots ElfSubject::at_pattern(const Point& point) {
  Spots spots;
  std::map<std::string_view, std::vector<std::string>> sources;
  for (const Spot& copy : copies(point)) {
    const std::string_view path = index_->declaration(copy.instance->entry()).file;
    std::vector<std::string>& source = sources[path];
    if (source.empty()) {
      source = read_source(std::string(path), context_.options.source_folder);
    }
    for (const auto& [line, address] : index_->stops(*copy.instance)) {
      if (line < source.size() && matches(point.pattern, without_blanks(source[line]))) {
        spots.push_back({copy.function, address, copy.instance});
      }
    }
  }
  return spots;
}

// The kernel checks this for its own code only.
void ElfSubject::require_instruction_at(uint64_t address) {
  const SymbolTable::Entry* symbol = module_.symbols().find(address);
  const auto around =
      symbol != nullptr ? image_.instruction_around(symbol->start, address) : std::nullopt;
  if (around && around->first != address) {
    throw bad_probe(
        fmt::format("{}+{} is inside an instruction, and a probe there would corrupt the program",
                    readable(*symbol), address - symbol->start),
        fmt::format("use +{} or +{}", around->first - symbol->start,
                    around->second - symbol->start));
  }
}

ElfSubject::Spots ElfSubject::at_offset(const Point& point, bool for_variables) {
  Spots spots = point.function.empty() ? Spots(1, {fmt::format("abs_{:x}", point.offset), 0})
                                       : entries(point, for_variables || point.needs_source());
  if (point.at_return || point.offset != 0) {
    const size_t inlined = std::erase_if(
        spots, [](const Spot& spot) { return spot.instance && spot.instance->inlined(); });
    const std::string lack = fmt::format("the inlined calls of {} have no {}", point.function,
                                         point.at_return ? "return" : "offsets");
    if (spots.empty()) {
      throw bad_probe(lack + ", and it has no others",
                      "probe one of its lines, which `phost probe -L` shows");
    }
    if (inlined != 0) {
      context_.note(fmt::format("{}, so {} of them go unprobed", lack, inlined));
    }
  }
  for (Spot& spot : spots) {
    const SymbolTable::Entry* symbol = module_.symbols().find(spot.address);
    if (!point.function.empty() && symbol != nullptr &&
        point.offset >= symbol->end - spot.address) {
      throw bad_probe(
          fmt::format("{} is only {} bytes long", spot.function, symbol->end - spot.address));
    }
    if (point.at_return && !context_.has(PHOST_PROBE_FORCE) && module_.go_tables() != nullptr &&
        module_.go_tables()->covers(spot.address)) {
      throw bad_probe(
          fmt::format("a return probe would crash {}, as Go moves its stacks", spot.function),
          "probe its entry, or its last line");
    }
    spot.address += point.offset;
    if (point.offset != 0 && !is_kernel_ && !context_.has(PHOST_PROBE_FORCE)) {
      require_instruction_at(spot.address);
    }
    if (for_variables && point.function.empty()) {
      if (std::vector<Instance> holders = index_->at(spot.address); !holders.empty()) {
        spot.instance = std::move(holders.back());
      }
    }
  }
  return spots;
}

std::optional<Site> ElfSubject::site_at(uint64_t address, std::string function) {
  const std::optional<uint64_t> offset = image_.offset_of(address);
  // A breakpoint in data would corrupt it.
  if (!offset || std::ranges::none_of(module_.file().segments(), [&](const GElf_Phdr& segment) {
        return (segment.p_flags & PF_X) != 0 && address - segment.p_vaddr < segment.p_memsz;
      })) {
    return std::nullopt;
  }
  const SymbolTable::Entry* symbol = module_.symbols().find(address);
  return Site{.function = std::move(function),
              .group = is_kernel_ ? "probe" : group_of(object_.path),
              .label = symbol != nullptr
                           ? fmt::format("{}+{}", readable(*symbol), address - symbol->start)
                           : fmt::format("{:#x}", address),
              .anchor = is_kernel_ ? "_text" : object_.path,
              .offset = *offset};
}

std::vector<Site> ElfSubject::marker_sites(const Point& point) {
  std::vector<Site> sites;
  std::set<std::string> others;
  for (const Marker& marker : read_markers(module_.file())) {
    others.insert(fmt::format(" %sdt_{}:{}", marker.provider, marker.name));
    if (std::optional<Site> site = site_at(marker.address, marker.name);
        site && matches(point.provider, marker.provider) && matches(point.marker, marker.name)) {
      site->group = as_identifier("sdt_" + marker.provider, longest_group);
      site->semaphore = marker.semaphore != 0 ? image_.offset_of(marker.semaphore).value_or(0) : 0;
      if (is_shadowed(module_.file(), marker.semaphore)) {
        context_.note(
            fmt::format("the kernel cannot raise the semaphore of {} in a process that starts "
                        "later; attach with -p, or link {} with -z separate-loadable-segments",
                        marker.name, object_.path));
      }
      site->variables = [this, marker] { return marker_variables(image_, marker); };
      sites.push_back(std::move(*site));
    }
  }
  if (sites.empty()) {
    std::string remedy = others.empty() ? "it has none; was it built with <sys/sdt.h>?" : "it has";
    for (const std::string& other : others) {
      remedy += other;
    }
    throw bad_probe(fmt::format("{} has no marker {}", object_.path, point.text), remedy);
  }
  return sites;
}

std::vector<Site> ElfSubject::sites(const Point& point, bool for_variables) {
  if (!point.marker.empty()) {
    return marker_sites(point);
  }
  with_variables_ = for_variables;
  if (for_variables || point.needs_source()) {
    required_index();
  }
  Spots spots = point.line               ? at_line(point)
                : !point.pattern.empty() ? at_pattern(point)
                                         : at_offset(point, for_variables);
  std::vector<Site> sites;
  std::set<std::pair<uint64_t, std::string>> seen;
  std::ranges::stable_sort(spots, {}, &Spot::address);
  for (Spot& spot : spots) {
    const std::optional<Instance>& instance = spot.instance;
    if (for_variables && instance && !instance->inlined() && spot.address == instance->start &&
        !point.at_return && stores_arguments(instance->entry())) {
      spot.address = index_->prologue_end(*instance);
    }
    std::optional<Site> site = site_at(spot.address, spot.function);
    if (!site || !seen.emplace(spot.address, spot.function).second) {
      continue;
    }
    if (for_variables && instance) {
      site->variables = [this, spot, at_return = point.at_return] {
        return variables_at(*locations_, *spot.instance, spot.address, at_return);
      };
    }
    sites.push_back(std::move(*site));
  }
  if (sites.empty()) {
    throw bad_probe(
        fmt::format("{} has no code at {} that can be probed", object_.path, point.text),
        "`phost probe -L` numbers the lines that have some");
  }
  return sites;
}

SourceLines ElfSubject::lines(const Point& point) {
  SourceLines found;
  Point anywhere = point;
  anywhere.line = 1;
  for (const Spot& copy : copies(anywhere)) {
    const SourceLine declared = index_->declaration(copy.instance->entry());
    const uint32_t first = point.function.empty() ? 0 : declared.line;
    if (found.path.empty()) {
      found = {std::string(declared.file), first};
    }
    if (!same_file(found.path, declared.file) || first != found.first) {
      context_.note(fmt::format("{}:{} matches too; FUNCTION@FILE or a longer path picks one",
                                declared.file, first));
      continue;
    }
    for (const auto& [line, address] : index_->stops(*copy.instance)) {
      found.lines.insert(line);
    }
  }
  return found;
}

std::vector<std::string> ElfSubject::functions() {
  std::vector<std::string> names;
  names.reserve(module_.symbols().entries().size());
  for (const SymbolTable::Entry& symbol : module_.symbols().entries()) {
    names.push_back(readable(symbol));
  }
  return names;
}

std::string ElfSubject::describe(const std::string& anchor, uint64_t offset, bool at_return) {
  const std::optional<uint64_t> address =
      is_kernel_ && anchor != "_text" ? std::nullopt : image_.address_of(offset);
  const SymbolTable::Entry* symbol = address ? module_.symbols().find(*address) : nullptr;
  if (symbol == nullptr) {
    return "";
  }
  const char* ending = at_return ? "%return" : "";
  const std::vector<Instance> holders =
      index() != nullptr ? index_->at(*address) : std::vector<Instance>();
  for (const Instance& holder : holders) {
    if (holder.start == *address) {
      return fmt::format("{}{}@{}",
                         holder.inlined() ? function_name(holder.entry()) : readable(*symbol),
                         ending, index_->declaration(holder.entry()).file);
    }
  }
  if (!holders.empty()) {
    const SourceLine declared = index_->declaration(holders.back().entry());
    if (const SourceLine here = index_->line_at(holders.back(), *address);
        here.line > declared.line && same_file(here.file, declared.file)) {
      return fmt::format("{}:{}@{}", function_name(holders.back().entry()),
                         here.line - declared.line, here.file);
    }
  }
  return readable(*symbol) +
         (*address != symbol->start ? fmt::format("+{}", *address - symbol->start) : "") + ending;
}

}  // namespace phost::probe
