#include "kernel/kernel_names.hpp"

#include <elf-object/build_id.hpp>
#include <elf-object/running_kernel.hpp>
#include <phost/cxx/plugin.hpp>
#include <phost/cxx/source.hpp>
#include <procfs/kernel_file.hpp>
#include <procfs/mappings.hpp>

namespace phost::symbols {
namespace {

constexpr const char* running_list = "/proc/kallsyms";
constexpr size_t largest_list = 256 << 20;

std::optional<uint64_t> running_address(const std::string& module) {
  for (const procfs::Mapping& mapping : procfs::kernel_mappings()) {
    if (mapping.path == module) {
      return mapping.detail.start;
    }
  }
  return std::nullopt;
}

}  // namespace

KernelNames::KernelNames(const phost_host& host, const elf::Locator& locator)
    : host_(host), locator_(locator), given_(setting(host, "symbols.kallsyms")) {
  if (!given_.empty() && list_at(given_).empty()) {
    throw Error(PHOST_BAD_INPUT, "cannot read any kernel symbol from " + given_,
                "name a copy of /proc/kallsyms that root made on the recorded machine");
  }
}

const Kallsyms& KernelNames::list_at(const std::string& path) {
  if (const auto known = lists_.find(path); known != lists_.end()) {
    return known->second;
  }
  read_ns_ = monotonic_ns();
  const Kallsyms& list =
      lists_.try_emplace(path, procfs::read_file(path, AT_FDCWD, largest_list).value_or(""))
          .first->second;
  if (list.empty() && path == running_list) {
    host_.note(&host_,
               "kernel frames have no names, because /proc/kallsyms hides its addresses; run as "
               "root, or lower the sysctls kernel.kptr_restrict and kernel.perf_event_paranoid");
  }
  return list;
}

KernelNames::Source KernelNames::choose_source(const phost_object& object) {
  const std::string module = elf::module_name(object.path);
  Source source = {given_};
  if (given_.empty()) {
    if ((object.flags & PHOST_OBJECT_LIVE) != 0) {
      return {running_list};
    }
    if (object.build_id.length == 0 || object.load_address == 0) {
      return {};
    }
    if (elf::same_build(object.build_id, elf::running_build_id(object.path))) {
      source.path = running_list;
    } else if (module.empty()) {
      source.path = locator_.cache_folder(object.build_id) + "/kallsyms";
    }
  }
  const std::string_view path = object.path;
  std::optional<uint64_t> now = object.load_address;
  if (!module.empty() && source.path == running_list) {
    now = running_address(module);
  } else if (object.load_address != 0 && path.starts_with(elf::kernel_path)) {
    const std::string_view symbol = path.substr(elf::kernel_path.size());
    const std::string mark(symbol.empty() ? "_text" : symbol);
    now = source.path == running_list ? running_address(elf::kernel_path.data() + mark)
                                      : std::nullopt;
    now = now ? now : list_at(source.path).address_of(mark);
  }
  source.shift = now ? *now - object.load_address : 0;
  return now || !given_.empty() ? source : Source();
}

// Modules and BPF programs come and go while a trace runs, but the list is slow to read.
bool KernelNames::is_stale(const phost_object& object, const Kallsyms::Entry* found) const {
  constexpr uint64_t interval_ns = 2'000'000'000;
  return (object.flags & PHOST_OBJECT_LIVE) != 0 && given_.empty() &&
         (found == nullptr || found->value.module == "[bpf]") &&
         monotonic_ns() - read_ns_ > interval_ns;
}

std::optional<KernelLookup::Symbol> KernelNames::find(const phost_object& object,
                                                      const std::string& path, uint64_t address) {
  if (path == running_list && given_.empty()) {
    if (auto symbol = (lookup_ ? *lookup_ : lookup_.emplace()).find(address)) {
      return symbol;
    }
  }
  const Kallsyms::Entry* found = list_at(path).find(address);
  if (is_stale(object, found)) {
    lists_.erase(path);
    found = list_at(path).find(address);
  }
  if (found == nullptr) {
    return std::nullopt;
  }
  return KernelLookup::Symbol{std::string(found->value.name), std::string(found->value.module),
                              address - found->start};
}

phost_location KernelNames::describe(const phost_object& object, uint64_t address, Names& names) {
  const auto [place, is_new] = sources_.try_emplace(object.index);
  Source& source = place->second;
  if (is_new) {
    source = choose_source(object);
  }
  if (source.path.empty()) {
    return {};
  }
  const auto found = find(object, source.path, address + source.shift);
  // In a list from another boot, only the object's own symbols have moved with it.
  const bool same_boot = !given_.empty() || (object.flags & PHOST_OBJECT_LIVE) != 0;
  if (!found ||
      ((!same_boot || source.shift != 0) && found->module != elf::module_name(object.path))) {
    return {};
  }
  return {
      .symbol = names.keep(demangle(found->name)),
      .object = names.keep(found->module.empty() ? std::string(elf::kernel_path) : found->module),
      .symbol_offset = found->offset};
}

}  // namespace phost::symbols
