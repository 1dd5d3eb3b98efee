#include "subjects/running_kernel.hpp"

#include <fmt/core.h>

#include <debug-info/function_entries.hpp>
#include <elf-object/running_kernel.hpp>
#include <phost/cxx/nearest.hpp>
#include <procfs/kernel_file.hpp>

#include "language/names.hpp"

namespace phost::probe {
namespace {

using Line = symbols::Kallsyms::Line;

Error needs_debug_kernel() {
  return {PHOST_UNSUPPORTED, "source lines need the kernel's DWARF, and none was found",
          "install the kernel's debug package, or name its vmlinux with -k; a function of a module "
          "can be probed at its entry and its return only"};
}

// "__pfx_" marks the padding before a function.
bool is_function(const Line& line) {
  return line.symbol.starts_code() && !line.symbol.name.starts_with("__pfx_") &&
         line.symbol.module != "[bpf]" && !line.symbol.module.starts_with("[__builtin__");
}

std::string module_of(const Line& line) {
  const std::string_view module = line.symbol.module;
  return std::string(module.empty() ? module : module.substr(1, module.size() - 2));
}

// As kallsyms spells it. The option is a name or a path.
std::string chosen_module(const phost_probe_options& options) {
  return options.module != nullptr ? elf::module_name(options.module + std::string(".ko")) : "";
}

// A compiler's copy, such as "f.isra.0", counts as the function.
std::string_view source_name(std::string_view symbol) { return symbol.substr(0, symbol.find('.')); }

}  // namespace

const std::vector<Line>& RunningKernel::symbols() {
  if (symbols_.empty()) {
    text_ = procfs::read_file("/proc/kallsyms").value_or("");
    symbols_ = symbols::Kallsyms::parse(text_);
  }
  if (symbols_.empty()) {
    throw Error(PHOST_NOT_PERMITTED, "/proc/kallsyms hides its addresses",
                "run as root, or lower the sysctl kernel.kptr_restrict");
  }
  return symbols_;
}

const Line* RunningKernel::find(std::string_view name) {
  const auto found =
      std::ranges::find(symbols(), name, [](const Line& line) { return line.symbol.name; });
  return found != symbols_.end() ? &*found : nullptr;
}

// The list has no sizes, so the last symbol of a module ends with its page.
uint64_t RunningKernel::end_of(const Line& line) {
  const auto next = std::ranges::upper_bound(symbols(), line.address, {}, &Line::address);
  return next != symbols_.end() && next->symbol.module == line.symbol.module
             ? next->address
             : (line.address | 4095) + 1;
}

Site RunningKernel::site_at(const Line& line, const Point& point, bool ambiguous) {
  const std::string name(line.symbol.name);
  const std::string module = module_of(line);
  if (point.offset >= end_of(line) - line.address) {
    throw bad_probe(fmt::format("{} is only {} bytes long", name, end_of(line) - line.address));
  }
  Site site = {.function = std::string(source_name(name)),
               .group = "probe",
               .label = fmt::format("{}+{}", name, point.offset),
               .anchor = module.empty() ? name : module + ":" + name,
               .offset = point.offset};
  if (const Line* text = ambiguous && module.empty() ? find("_text") : nullptr) {
    site.anchor = "_text";
    site.offset += line.address - text->address;
  }
  // BTF does not say which namesake it describes, nor how a copy takes its arguments.
  if (!ambiguous && point.offset == 0 && site.function == name) {
    site.variables = [this, name, module, at_return = point.at_return] {
      return btf_.variables(module, name, at_return);
    };
  }
  return site;
}

std::vector<Site> RunningKernel::sites(const Point& point, bool /*for_variables*/) {
  if (!point.marker.empty() || point.needs_source() || point.function.empty()) {
    throw point.needs_source()
        ? needs_debug_kernel()
        : bad_probe("a marker or an address needs a file", "name one with -x");
  }
  const std::string module = chosen_module(context_.options);
  const bool glob = is_glob(point.function);
  std::vector<const Line*> found;
  std::map<std::pair<std::string_view, std::string_view>, int> namesakes;
  for (const Line& line : symbols()) {
    const std::string_view name = line.symbol.name;
    const bool named =
        glob ? matches(point.function, std::string(name))
             : name.starts_with(point.function) && source_name(name) == point.function;
    if (named && !glob && name.contains(".part.")) {
      context_.note(
          fmt::format("the compiler has split {}, so the probe misses the callers that inlined its "
                      "head; the kernel's debug package would show them",
                      point.function));
    }
    if ((name == point.function || (named && !symbols::is_piece(name))) && is_function(line) &&
        (module.empty() || line.symbol.module == module)) {
      found.push_back(&line);
      ++namesakes[{line.symbol.module, name}];
    }
  }
  if (found.empty()) {
    const std::vector<std::string> names = functions();
    const std::string_view guess = nearest(point.function, {names.begin(), names.end()});
    throw bad_probe(
        fmt::format("{} has no function \"{}\"", module.empty() ? "the kernel" : module,
                    point.function),
        fmt::format(
            "{}`phost probe -F` lists them; one that is inlined everywhere needs the kernel's "
            "debug package, and a program's needs -x",
            guess.empty() ? "" : fmt::format("did you mean {}? ", guess)));
  }
  std::vector<Site> sites;
  sites.reserve(found.size());
  for (const Line* line : found) {
    sites.push_back(site_at(*line, point, namesakes[{line->symbol.module, line->symbol.name}] > 1));
  }
  return sites;
}

SourceLines RunningKernel::lines(const Point& /*point*/) { throw needs_debug_kernel(); }

std::vector<std::string> RunningKernel::functions() {
  const std::string module = chosen_module(context_.options);
  std::vector<std::string> names;
  for (const Line& line : symbols()) {
    if (line.symbol.module == module && is_function(line)) {
      names.emplace_back(line.symbol.name);
    }
  }
  return names;
}

std::string RunningKernel::describe(const std::string& anchor, uint64_t offset, bool at_return) {
  const Line* text = anchor == "_text" ? find(anchor) : nullptr;
  if (text == nullptr) {
    return "";
  }
  const uint64_t address = text->address + offset;
  const Line& line = *std::prev(
      std::ranges::upper_bound(symbols_, std::max(address, text->address), {}, &Line::address));
  return fmt::format("{}{}{}", line.symbol.name,
                     address != line.address ? fmt::format("+{}", address - line.address) : "",
                     at_return ? "%return" : "");
}

std::string RunningKernel::describe_symbol(std::string_view name) {
  const Line* line = find(name);
  if (line == nullptr) {
    return fmt::format("{}: not found", name);
  }
  const std::string_view module = line->symbol.module;
  return fmt::format("{0}: {1} {2} {3:#x}-{4:#x} ({3:#x}-{4:#x})", name,
                     module.empty() ? "[kernel]" : module,
                     module.empty() ? elf::kernel_path : module, line->address, end_of(*line));
}

}  // namespace phost::probe
