// The frame of a recording: its header, its rounds and their compression.
#pragma once

#include <zstd.h>

#include <memory>

#include "format/byte_writer.hpp"
#include "format/header.hpp"
#include "output.hpp"

namespace phost::file {

// Writes file mode where it can seek, and pipe mode elsewhere.
class FileWriter {
 public:
  // The header needs at least one event. Its build-ids, and more features, may be added later.
  FileWriter(const std::string& path, Header header, int compression_level);

  [[nodiscard]] bool piped() const { return !output_.seekable(); }
  [[nodiscard]] uint64_t size() const { return output_.size(); }

  // Where whole records are added, in order of time.
  [[nodiscard]] ByteWriter& records() { return records_; }
  void flush();
  void flush_if_full() {
    if (records_.size() >= round_size) {
      flush();
    }
  }

  void add_build_id(const BuildIdEntry& entry);
  // Too late for a pipe, which goes without.
  void add_feature(uint32_t id, std::string bytes) { header_.features[id] = std::move(bytes); }
  void finish();

 private:
  static constexpr size_t round_size = 256uz << 10;

  void start_pipe();
  void start_file();
  void write_compressed(std::string_view records);
  [[nodiscard]] std::string file_header(uint64_t data_size, bool with_features) const;

  Output output_;
  Header header_;
  ByteWriter records_;
  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> zstd_{nullptr, ZSTD_freeCCtx};
  uint64_t events_offset_ = 0;
  uint64_t data_offset_ = 0;
};

}  // namespace phost::file
