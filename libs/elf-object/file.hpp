// An open ELF file.
#pragma once

#include <gelf.h>
#include <phost/object.h>

#include <memory>
#include <optional>
#include <phost/cxx/descriptor.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace phost::elf {

struct Section {
  Elf_Scn* handle;
  GElf_Shdr header;
  std::string_view name;
};

// Opening reads the headers and the build-id; libelf reads a section when it is first asked for.
// The file is read and not mapped, because its owner may truncate it at any time, and a mapping
// would then raise SIGBUS. One thread at a time.
class File {
 public:
  // Each returns null unless it is given an ELF file. `path` is where the file was found.
  static std::unique_ptr<File> open(Descriptor fd, std::string path);
  static std::unique_ptr<File> borrow(int fd, std::string path);  // `fd` outlives the result
  static std::unique_ptr<File> from_image(std::vector<char> image, std::string path);

  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] Elf* elf() const { return elf_; }
  [[nodiscard]] int fd() const { return fd_; }  // -1 for an image
  [[nodiscard]] uint64_t size() const { return size_; }
  [[nodiscard]] int64_t modified_ns() const { return modified_ns_; }  // when it was opened
  // Whether it has been written to since, so that what is read now may be another program's.
  [[nodiscard]] bool has_changed() const;
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const GElf_Ehdr& header() const { return header_; }
  [[nodiscard]] unsigned word_size() const;
  [[nodiscard]] bool big_endian() const { return header_.e_ident[EI_DATA] == ELFDATA2MSB; }
  [[nodiscard]] const phost_build_id& build_id() const { return build_id_; }
  [[nodiscard]] const std::vector<GElf_Phdr>& segments() const { return segments_; }
  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }

  // Null if it is missing or has no bytes in this file.
  [[nodiscard]] const Section* section(std::string_view name) const;
  // As stored, so perhaps compressed. Empty if unreadable. Lives as long as the file.
  [[nodiscard]] static std::span<const uint8_t> bytes(const Section& section);
  // Copies bytes of the file. False if they lie outside it. Any thread.
  bool read(uint64_t offset, std::span<uint8_t> buffer) const;

  // Between an offset in the file and the address that the linker gave those bytes.
  [[nodiscard]] std::optional<uint64_t> address_of(uint64_t offset) const;
  [[nodiscard]] std::optional<uint64_t> offset_of(uint64_t address) const;

 private:
  explicit File(std::string path) : path_(std::move(path)) {}
  bool read_headers();

  std::string path_;
  Descriptor owned_fd_;
  int fd_ = -1;
  uint64_t size_ = 0;
  int64_t modified_ns_ = 0;
  std::vector<char> image_;
  Elf* elf_ = nullptr;
  GElf_Ehdr header_{};
  phost_build_id build_id_{};
  std::vector<GElf_Phdr> segments_;
  std::vector<Section> sections_;
};

}  // namespace phost::elf
