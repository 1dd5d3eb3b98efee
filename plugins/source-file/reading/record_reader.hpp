// A recording's records, in the order in which they are stored.
#pragma once

#include <zstd.h>

#include <array>
#include <memory>

#include "chunks.hpp"
#include "header_reader.hpp"

namespace phost::file {

struct Record {
  const uint8_t* start;
  Chunk* chunk;
  uint64_t offset;  // in the file: its own, or that of the compressed record that ends it
  uint64_t time;
  uint32_t type;
  uint32_t size;

  [[nodiscard]] Bytes bytes() const { return {start, size}; }
};

// Expands compressed records, steps over AUX data, and puts what belongs to the header there.
class RecordReader {
 public:
  enum class Outcome : uint8_t { record, waiting, end };
  using Counts = std::array<uint64_t, 128>;  // by type; the last is for all higher ones

  RecordReader(Input& input, Header& header, ChunkPool& pool);

  // The record is valid until the next call, or for as long as its chunk is held. Damage that
  // hides where the next record starts ends the records, and is noted in the input.
  Outcome next(Record& record, int wait_ms);
  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  bool take(ChunkQueue& queue, uint64_t offset, Record& record);
  bool expand();
  // False if the record is for the caller.
  bool handle(const Record& record, bool expanded);
  void take_appendix(uint64_t size, std::string* kept, uint64_t offset);
  void end_at(uint64_t offset, const std::string& problem);
  void end_of_input();

  Input& input_;
  Header& header_;
  HeaderReader header_reader_;
  ChunkQueue stored_;
  ChunkQueue expanded_;
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> zstd_{nullptr, ZSTD_freeDCtx};
  ZSTD_inBuffer compressed_{};
  bool expanding_ = false;
  uint64_t compressed_offset_ = 0;
  size_t expanded_bytes_ = 0;
  bool ended_ = false;
  Counts counts_{};
};

}  // namespace phost::file
