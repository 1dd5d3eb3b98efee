#include "dwarf/index.hpp"

#include <debug-info/names.hpp>

#include "dwarf/mentions.hpp"
#include "language/names.hpp"

namespace phost::probe {

using namespace symbols;

namespace {

using Keep = LineTable::Keep;

// Where an entry's code is entered, or 0 if it has none. A function's hot part is listed first.
uint64_t start_of(Dwarf_Die& entry, uint64_t split_base) {
  uint64_t start = 0;
  if (dwarf_entrypc(&entry, &start) != 0) {
    for_each_range(entry, split_base,
                   [&](uint64_t first, uint64_t) { start = start != 0 ? start : first; });
  }
  return start;
}

// Of "ns::Class<a::b>::method<c::d>", the "method<c::d>".
std::string unscoped(const std::string& name) {
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < name.size() && name.compare(start, 8, "operator") != 0; ++i) {
    depth += name[i] == '<' ? 1 : name[i] == '>' ? -1 : 0;
    start = depth == 0 && name[i] == ':' ? i + 1 : start;
  }
  return name.substr(start);
}

// After link-time optimisation, a callee that is only declared has a copy of its declaration.
bool is_declaration(Dwarf_Die& entry) {
  Dwarf_Die origin = referent_of(entry, DW_AT_abstract_origin).value_or(entry);
  return dwarf_hasattr(&origin, DW_AT_declaration) != 0;
}

// gcc gives a static function no mangled name, so its scope has to be found around its declaration.
std::string name_in_scopes(Dwarf_Die entry) {
  entry = referent_of(entry, DW_AT_specification).value_or(entry);
  Dwarf_Die* scopes = nullptr;
  const int count = dwarf_getscopes_die(&entry, &scopes);
  const std::unique_ptr<Dwarf_Die, decltype(&free)> owned(scopes, free);
  std::string name;
  for (int i = count - 2; i >= 0; --i) {  // the last is the unit
    if (const char* part = text_of(scopes[i], DW_AT_name)) {
      name.append(name.empty() ? "" : "::").append(part);
    }
  }
  return name;
}

bool is_closure(Dwarf_Die& entry) {
  const char* name = text_of(entry, DW_AT_name);
  return name == nullptr || name[0] == '{' || std::string_view(name).starts_with("operator()");
}

// Calls visit(call, is_direct) for the calls that were inlined into a scope, at any depth.
template <class Visit>
void for_each_call(Dwarf_Die& scope, bool direct, int depth, const Visit& visit) {
  for_each_child(scope, [&](Dwarf_Die& child) {
    const bool is_call = dwarf_tag(&child) == DW_TAG_inlined_subroutine;
    if (is_call) {
      visit(child, direct);
    }
    if ((is_call || is_block(dwarf_tag(&child))) && depth < deepest_entry) {
      for_each_call(child, direct && !is_call, depth + 1, visit);
    }
  });
}

}  // namespace

struct Index::Search {
  std::function<bool(Dwarf_Die&)> wants;
  bool deep = true;                 // look inside functions too
  std::vector<Dwarf_Die> abstract;  // the wanted entries that copies may refer to
  uint64_t split_base = 0;
  std::vector<Dwarf_Die> nest;
  std::vector<Instance> found;
  const Mentions* guide = nullptr;  // tells where to look inside all the same

  [[nodiscard]] bool enters(Dwarf_Die& entry) const {
    Dwarf_Die next;
    return deep || (guide->can_tell() &&
                    guide->any_within(dwarf_dieoffset(&entry), dwarf_siblingof(&entry, &next) == 0
                                                                   ? dwarf_dieoffset(&next)
                                                                   : UINT64_MAX));
  }
  // Whether an entry that holds no mention can have the name even so.
  [[nodiscard]] bool may_be_named_elsewhere(Dwarf_Die& entry) const {
    return !guide->can_tell_in_units() || dwarf_hasattr(&entry, DW_AT_specification) != 0;
  }
};

bool Instance::covers(Dwarf_Die scope, uint64_t address) const {
  bool covered = false;
  for_each_range(scope, split_base,
                 [&](uint64_t first, uint64_t end) { covered |= address - first < end - first; });
  return covered;
}

std::string function_name(Dwarf_Die entry) {
  const char* name = name_of(entry);
  return demangle(name != nullptr ? name : "");
}

// libdw makes a record of each unit up to the one that it is asked for, so headers are read alone.
std::vector<Index::Extent> Index::units() const {
  std::vector<Extent> extents;
  size_t header_size = 0;
  for (Dwarf_Off at = 0, next = 0;
       dwarf_nextcu(info_.session(), at, &next, &header_size, nullptr, nullptr, nullptr) == 0;
       at = next) {
    extents.push_back({at + header_size, next});
  }
  return extents;
}

void Index::search_unit(Dwarf_Die unit, Search& search) {
  const auto [split, is_new] = splits_.try_emplace(unit.cu);
  if (is_new) {
    split->second = info_.split_unit(unit);
  }
  search.split_base = 0;
  if (split->second) {
    dwarf_lowpc(&unit, &search.split_base);
    skeletons_[split->second->cu] = unit.cu;
    unit = *split->second;
  }
  walk(unit, search, 0);
}

void Index::walk(Dwarf_Die& parent, Search& search, int depth) {
  for_each_child(parent, [&](Dwarf_Die& entry) {
    const int tag = dwarf_tag(&entry);
    if (depth >= deepest_entry) {
      return;
    }
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
      std::vector<Dwarf_Die> outer;
      if (tag == DW_TAG_subprogram && !search.nest.empty()) {
        outer.swap(search.nest);
      }
      search.nest.push_back(entry);
      const bool enters = search.enters(entry);
      if ((enters || search.may_be_named_elsewhere(entry)) && search.wants(entry)) {
        const uint64_t start = start_of(entry, search.split_base);
        if (start == 0 && tag == DW_TAG_subprogram && !is_declaration(entry)) {
          search.abstract.push_back(entry);
        }
        if (start != 0 && start_of(search.nest[0], search.split_base) != 0 &&
            !is_own_piece(search.nest)) {
          search.found.push_back({search.nest, search.split_base, start});
        }
      }
      if (enters) {
        walk(entry, search, depth + 1);
      }
      search.nest.pop_back();
      if (!outer.empty()) {
        outer.swap(search.nest);
      }
    } else if (tag == DW_TAG_namespace || tag == DW_TAG_module ||
               ((is_block(tag) || tag == DW_TAG_structure_type || tag == DW_TAG_class_type) &&
                search.enters(entry))) {
      walk(entry, search, depth + 1);
    }
  });
}

// gcc splits a function, and may inline the rest back into the head as a call from its first line.
bool Index::is_own_piece(const std::vector<Dwarf_Die>& nest) {
  if (nest.size() < 2) {
    return false;
  }
  Dwarf_Die entry = nest.back();
  const auto column = [&](unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &value);
    return value;
  };
  const SourceLine call = source_of(entry, DW_AT_call_file, DW_AT_call_line);
  const SourceLine declared = declaration(entry);
  return call.line == declared.line && column(DW_AT_call_column) == column(DW_AT_decl_column) &&
         same_file(call.file, declared.file);
}

// Copies of the abstract entries that a pass over a unit has found may lie anywhere in it.
bool Index::needs_another_pass(Search& search, Mentions& mentions, uint64_t unit_end) {
  if (!mentions.can_tell_in_units()) {
    return search.deep = !search.abstract.empty();
  }
  bool learnt = false;
  for (Dwarf_Die& entry : search.abstract) {
    const uint64_t offset = dwarf_dieoffset(&entry);
    learnt |= mentions.add_references_in_unit(offset, offset - dwarf_cuoffset(&entry), unit_end);
  }
  return learnt;
}

std::vector<Instance> Index::named(const std::string& name) {
  const bool glob = is_glob(name);
  const std::string scoped = demangle(name);
  const std::string plain = unscoped(scoped);
  std::unordered_map<void*, std::string> static_names;  // by entry
  Search search;
  search.wants = [&](Dwarf_Die& entry) {
    if (glob) {
      return matches(name, function_name(entry));
    }
    const char* own = text_of(entry, DW_AT_name);
    if (own == nullptr || plain != own || plain == name) {
      return own != nullptr && plain == own;
    }
    if (is_mangled(name) || is_mangled(name_of(entry))) {
      return is_mangled(name) ? name == name_of(entry) : scoped == function_name(entry);
    }
    const Dwarf_Die origin = referent_of(entry, DW_AT_abstract_origin).value_or(entry);
    std::string& known = static_names[origin.addr];
    return scoped == (known.empty() ? known = name_in_scopes(origin) : known);
  };
  Mentions mentions(info_, glob ? "" : plain);
  search.guide = &mentions;
  const std::vector<Extent> extents = units();
  for (bool learnt = true; std::exchange(learnt, false);) {
    search.found.clear();
    for (const Extent& extent : extents) {
      Dwarf_Die unit;
      if (!mentions.any_within(extent.start, extent.end) ||
          dwarf_offdie(info_.session(), extent.start, &unit) == nullptr) {
        continue;
      }
      // Most units only declare the function, which their top level shows.
      const size_t earlier = search.found.size();
      search.deep = glob || (mentions.units_share() && !mentions.can_tell());
      search.abstract.clear();
      search_unit(unit, search);
      while (!search.deep && needs_another_pass(search, mentions, extent.end)) {
        search.found.resize(earlier);
        search.abstract.clear();
        search_unit(unit, search);
      }
      for (Dwarf_Die& entry : search.abstract) {
        // A unit's stand-in for another's entry serves that unit alone, unless dwz has shared it.
        if (dwarf_hasattr(&entry, DW_AT_abstract_origin) == 0 ||
            dwarf_tag(&unit) == DW_TAG_partial_unit) {
          learnt |= mentions.add_references(dwarf_dieoffset(&entry));
        }
      }
    }
  }
  return std::move(search.found);
}

std::vector<Instance> Index::declared_in(std::string_view file) {
  Search search;
  search.wants = [&](Dwarf_Die& entry) {
    return !is_declaration(entry) && same_file(declaration(entry).file, file);
  };
  const auto lists_file = [&](LineTable& table) {
    for (size_t i = 0; i < table.file_count(); ++i) {
      if (const char* path = table.path(i); path != nullptr && same_file(path, file)) {
        return true;
      }
    }
    return false;
  };
  for (const Extent& extent : units()) {
    Dwarf_Die unit;
    if (dwarf_offdie(info_.session(), extent.start, &unit) == nullptr) {
      continue;
    }
    const bool known = tables_.contains({unit.cu, Keep::names});
    if (lists_file(table_of(unit.cu, Keep::names))) {
      search_unit(unit, search);
    } else if (!known) {
      tables_.erase({unit.cu, Keep::names});
    }
  }
  return std::move(search.found);
}

std::vector<Instance> Index::at(uint64_t address) {
  Search search;
  search.wants = [&](Dwarf_Die& entry) {
    return Instance{.split_base = search.split_base}.covers(entry, address);
  };
  if (const std::optional<Dwarf_Die> unit = info_.unit_entry_at(address)) {
    search_unit(*unit, search);
  }
  return std::move(search.found);
}

LineTable& Index::table_of(Dwarf_CU* unit, Keep keep) {
  if (const auto skeleton = skeletons_.find(unit); skeleton != skeletons_.end()) {
    unit = skeleton->second;
  }
  Dwarf_Die entry{};
  dwarf_cu_die(unit, &entry, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  const bool shared =
      dwarf_cu_getdwarf(unit) != info_.session() && info_.shared_sections() != nullptr;
  const char* folder = text_of(entry, DW_AT_comp_dir);
  return tables_
      .try_emplace({unit, keep}, shared ? *info_.shared_sections() : info_.sections(),
                   number_of(entry, DW_AT_stmt_list).value_or(UINT64_MAX),
                   folder != nullptr ? folder : "", keep)
      .first->second;
}

SourceLine Index::source_of(Dwarf_Die entry, unsigned file_attribute, unsigned line_attribute) {
  Dwarf_Attribute attribute;
  Dwarf_Word line = 0;
  Dwarf_Word file = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, line_attribute, &attribute), &line) != 0 ||
      dwarf_formudata(dwarf_attr_integrate(&entry, file_attribute, &attribute), &file) != 0) {
    return {};
  }
  // The number is one in the table of whichever unit holds the attribute.
  const char* path = table_of(attribute.cu, Keep::names).path(file);
  return {path != nullptr ? path : "", static_cast<uint32_t>(line)};
}

SourceLine Index::line_at(const Instance& instance, uint64_t address) {
  LineTable& table = table_of(instance.entry().cu, Keep::statements);
  const LineTable::Row* row = table.find(address);
  const char* path = row != nullptr ? table.path(row->file) : nullptr;
  return path != nullptr ? SourceLine{path, row->line} : SourceLine();
}

std::map<uint32_t, uint64_t> Index::stops(const Instance& instance) {
  Dwarf_Die entry = instance.entry();
  const SourceLine declared = declaration(entry);
  std::map<uint32_t, uint64_t> stops = {{declared.line, instance.start}};
  const auto offer = [&](uint32_t line, uint64_t address) {
    // Cold code lies below the entry, and so counts as last.
    if (line > declared.line) {
      uint64_t& best = stops.try_emplace(line, address).first->second;
      best = address - instance.start < best - instance.start ? address : best;
    }
  };
  // The code also holds lines of the functions around it and within it. Its text ends before
  // theirs.
  uint32_t end_line = UINT32_MAX;
  const auto end_before = [&](Dwarf_Die other) {
    if (const SourceLine next = declaration(other);
        next.line > declared.line && same_file(next.file, declared.file) && !is_closure(other)) {
      end_line = std::min(end_line, next.line);
    }
  };
  std::ranges::for_each(instance.nest, end_before);
  for_each_call(entry, true, 0, [&](Dwarf_Die& call, bool direct) {
    end_before(call);
    const SourceLine from = source_of(call, DW_AT_call_file, DW_AT_call_line);
    if (const uint64_t start = start_of(call, instance.split_base);
        direct && start != 0 && same_file(from.file, declared.file)) {
      offer(from.line, start);
    }
  });
  AddressIndex<bool> code;
  code.add(instance.start, instance.start + 1, true);
  for_each_range(entry, instance.split_base,
                 [&](uint64_t first, uint64_t end) { code.add(first, end, true); });
  code.sort();
  LineTable& table = table_of(entry.cu, Keep::statements);
  for (const LineTable::Statement& row : table.statements()) {
    const char* path = code.find(row.address) != nullptr ? table.path(row.file) : nullptr;
    if (path != nullptr && same_file(path, declared.file)) {
      offer(row.line, row.address);
    }
  }
  stops.erase(stops.lower_bound(end_line), stops.end());
  return stops;
}

// clang marks it. For gcc it is the second statement.
uint64_t Index::prologue_end(const Instance& instance) {
  uint64_t end = instance.start;
  for (const LineTable::Statement& row :
       table_of(instance.entry().cu, Keep::statements).statements()) {
    if (row.address > instance.start && instance.covers(instance.entry(), row.address)) {
      if (row.ends_prologue) {
        return row.address;
      }
      end = end == instance.start ? row.address : std::min(end, row.address);
    }
  }
  return end;
}

}  // namespace phost::probe
