// Compresses an export as it is written.
#pragma once

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <phost/cxx/export.hpp>

namespace phost::exports {

class GzipWriter {
 public:
  explicit GzipWriter(phost_export_output& output) : output_(output) {
    constexpr int gzip_framing = 16;
    constexpr int memory_level = 8;
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + gzip_framing, memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw Error(PHOST_FAILED, "cannot start zlib");
    }
  }
  GzipWriter(const GzipWriter&) = delete;
  GzipWriter& operator=(const GzipWriter&) = delete;
  ~GzipWriter() { deflateEnd(&stream_); }

  void append(std::string_view bytes) { compress(bytes, Z_NO_FLUSH); }
  void finish() { compress({}, Z_FINISH); }

 private:
  void compress(std::string_view bytes, int flush) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = bytes.size();
    do {
      stream_.next_out = buffer_.data();
      stream_.avail_out = buffer_.size();
      deflate(&stream_, flush);
      output_.write(&output_, buffer_.data(), buffer_.size() - stream_.avail_out);
    } while (stream_.avail_out == 0);
  }

  phost_export_output& output_;
  z_stream stream_{};
  std::array<Bytef, 1 << 14> buffer_{};
};

}  // namespace phost::exports
