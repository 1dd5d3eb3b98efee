// Split DWARF: the units that -gsplit-dwarf leaves in .dwo files, or that dwp packs into one.
#pragma once

#include <deque>
#include <elf-object/locator.hpp>

#include "debug-info/dwarf/session.hpp"

namespace phost::symbols {

// Joins each split unit with its parts of the program's sections in a session of its own.
class SplitUnits {
 public:
  // All of these outlive it. `program` holds the skeletons, and `sections` are its sections.
  SplitUnits(const elf::Locator& locator, const phost_object& object, const elf::File& program,
             const Sections& sections)
      : locator_(locator), object_(object), program_(program), sections_(sections) {}

  // The unit that a skeleton stands for. Nothing if it is no skeleton, or if no file has its id.
  std::optional<Dwarf_Die> find(Dwarf_Die& skeleton);

 private:
  std::optional<Dwarf_Die> join(Dwarf_Die& skeleton, SectionMap parts);

  const elf::Locator& locator_;
  const phost_object& object_;
  const elf::File& program_;
  const Sections& sections_;
  std::optional<std::vector<Sections>> packages_;
  std::vector<Sections> files_;
  std::deque<Session> sessions_;
};

}  // namespace phost::symbols
