// A program, a library or a vmlinux, known by its symbols and its DWARF.
#pragma once

#include "dwarf/locations.hpp"
#include "subjects/subject.hpp"

namespace phost::probe {

// What the readers of debug information need to be told of a file that no process has mapped.
inline phost_object file_object(const char* path) {
  return {.size = sizeof(phost_object),
          .kind = PHOST_OBJECT_FILE,
          .path = path,
          .fd = -1,
          .root_fd = -1};
}

class ElfSubject : public Subject {
 public:
  ElfSubject(const Context& context, std::unique_ptr<elf::File> file, bool is_kernel);

  std::vector<Site> sites(const Point& point, bool for_variables) override;
  SourceLines lines(const Point& point) override;
  std::vector<std::string> functions() override;
  std::string describe(const std::string& anchor, uint64_t offset, bool at_return) override;
  [[nodiscard]] Encoding encoding() const override;

 private:
  struct Spot {
    std::string function;
    uint64_t address;
    std::optional<Instance> instance;
  };
  using Spots = std::vector<Spot>;

  Index* index();
  Index& required_index();
  Spots symbol_entries(const std::string& name);
  Spots entries(const Point& point, bool with_instances);
  Spots copies(const Point& point);
  Spots at_line(const Point& point);
  Spots at_pattern(const Point& point);
  void require_instruction_at(uint64_t address);
  Spots at_offset(const Point& point, bool for_variables);
  std::vector<Site> marker_sites(const Point& point);
  std::optional<Site> site_at(uint64_t address, std::string function);

  const Context& context_;
  bool is_kernel_;
  phost_object object_;
  symbols::Module module_;
  Image image_;
  bool with_variables_ = false;
  std::optional<Index> index_;
  std::optional<Locations> locations_;
};

}  // namespace phost::probe
