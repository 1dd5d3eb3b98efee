#include "file.hpp"

#include <elfutils/libdwelf.h>
#include <sys/stat.h>

#include <cstring>

#include "build_id.hpp"
#include "regular_file.hpp"

namespace phost::elf {
namespace {

int64_t modified_ns_of(const struct stat& status) {
  return status.st_mtim.tv_sec * int64_t{1'000'000'000} + status.st_mtim.tv_nsec;
}

// Sizes in a file are bounded by the file's own, and holes let a process make that anything for
// free.
bool is_mostly_holes(const struct stat& status) {
  constexpr off_t harmless = off_t{256} << 20;
  return status.st_size > harmless && status.st_blocks != 0 &&
         status.st_blocks * 512 < status.st_size / 64;
}

}  // namespace

std::unique_ptr<File> File::open(Descriptor fd, std::string path) {
  std::unique_ptr<File> file = borrow(fd.get(), std::move(path));
  if (file) {
    file->owned_fd_ = std::move(fd);
  }
  return file;
}

std::unique_ptr<File> File::borrow(int fd, std::string path) {
  struct stat status{};
  if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || is_mostly_holes(status)) {
    return nullptr;
  }
  std::unique_ptr<File> file(new File(std::move(path)));
  file->fd_ = fd;
  file->size_ = status.st_size;
  file->modified_ns_ = modified_ns_of(status);
  return file->read_headers() ? std::move(file) : nullptr;
}

std::unique_ptr<File> File::from_image(std::vector<char> image, std::string path) {
  std::unique_ptr<File> file(new File(std::move(path)));
  file->size_ = image.size();
  file->image_ = std::move(image);
  return file->read_headers() ? std::move(file) : nullptr;
}

File::~File() { elf_end(elf_); }

bool File::read_headers() {
  elf_version(EV_CURRENT);
  elf_ = fd_ >= 0 ? elf_begin(fd_, ELF_C_READ, nullptr) : elf_memory(image_.data(), image_.size());
  if (elf_kind(elf_) != ELF_K_ELF || gelf_getehdr(elf_, &header_) == nullptr) {
    return false;
  }
  size_t count = 0;
  elf_getphdrnum(elf_, &count);
  GElf_Phdr segment;
  for (size_t i = 0; i < count && gelf_getphdr(elf_, static_cast<int>(i), &segment) != nullptr;
       ++i) {
    segments_.push_back(segment);
  }
  size_t names = 0;
  elf_getshdrstrndx(elf_, &names);
  for (Elf_Scn* handle = nullptr; (handle = elf_nextscn(elf_, handle)) != nullptr;) {
    Section section{.handle = handle};
    if (gelf_getshdr(handle, &section.header) == nullptr) {
      break;
    }
    const char* name = elf_strptr(elf_, names, section.header.sh_name);
    section.name = name != nullptr ? name : "";
    sections_.push_back(section);
  }
  const void* id = nullptr;
  if (const ssize_t length = dwelf_elf_gnu_build_id(elf_, &id); length > 0) {
    build_id_ = make_build_id({static_cast<const uint8_t*>(id), static_cast<size_t>(length)});
  }
  return true;
}

bool File::has_changed() const {
  struct stat status{};
  return fstat(fd_, &status) == 0 && modified_ns_of(status) != modified_ns_;
}

unsigned File::word_size() const { return header_.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4; }

const Section* File::section(std::string_view name) const {
  for (const Section& section : sections_) {
    if (section.name == name && section.header.sh_type != SHT_NOBITS &&
        section.header.sh_size != 0) {
      return &section;
    }
  }
  return nullptr;
}

std::span<const uint8_t> File::bytes(const Section& section) {
  const Elf_Data* data = elf_rawdata(section.handle, nullptr);
  if (data == nullptr || data->d_buf == nullptr) {
    return {};
  }
  return {static_cast<const uint8_t*>(data->d_buf), data->d_size};
}

bool File::read(uint64_t offset, std::span<uint8_t> buffer) const {
  if (offset > size_ || buffer.size() > size_ - offset) {
    return false;
  }
  if (fd_ >= 0) {
    return read_at(fd_, offset, buffer.data(), buffer.size());
  }
  std::memcpy(buffer.data(), image_.data() + offset, buffer.size());
  return true;
}

std::optional<uint64_t> File::address_of(uint64_t offset) const {
  for (const GElf_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
      return offset - segment.p_offset + segment.p_vaddr;
    }
  }
  return std::nullopt;
}

std::optional<uint64_t> File::offset_of(uint64_t address) const {
  for (const GElf_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
      return address - segment.p_vaddr + segment.p_offset;
    }
  }
  return std::nullopt;
}

}  // namespace phost::elf
