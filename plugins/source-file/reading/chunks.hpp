// The memory that records are read into, and stay in until they have been used.
#pragma once

#include <deque>
#include <phost/cxx/descriptor.hpp>
#include <phost/cxx/reader.hpp>
#include <vector>

namespace phost::file {

struct Chunk {
  static constexpr size_t size = 512uz << 10;
  uint8_t* bytes;
  size_t holders = 0;
};

// Chunks are used again and again, so memory follows the records that wait for their turn, not the
// size of the file. Reading into them costs little more than mapping the file, serves pipes and
// decompression too, and cannot raise SIGBUS when the file shrinks.
class ChunkPool {
 public:
  Chunk* take() {
    if (idle_.empty()) {
      idle_.push_back(&chunks_.emplace_back(Chunk{fresh_bytes()}));
    }
    Chunk* chunk = idle_.back();
    idle_.pop_back();
    chunk->holders = 1;
    return chunk;
  }
  void release(Chunk* chunk) {
    if (--chunk->holders == 0) {
      idle_.push_back(chunk);
    }
  }
  [[nodiscard]] size_t bytes_held() const { return (chunks_.size() - idle_.size()) * Chunk::size; }

 private:
  // Faults would be most of the cost of filling many, so all but the first few lie in huge pages.
  uint8_t* fresh_bytes() {
    constexpr size_t chunks_per_slab = 16;
    const size_t place = chunks_.size() % chunks_per_slab;
    if (place == 0) {
      slabs_.emplace_back(chunks_per_slab * Chunk::size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1);
      if (!chunks_.empty()) {
        madvise(slabs_.back().data(), slabs_.back().size(), MADV_HUGEPAGE);
      }
    }
    return slabs_.back().data() + place * Chunk::size;
  }

  std::vector<MemoryMap> slabs_;
  std::deque<Chunk> chunks_;
  std::vector<Chunk*> idle_;
};

// Bytes that arrive at one end and are taken, as whole records, from the other.
class ChunkQueue {
 public:
  explicit ChunkQueue(ChunkPool& pool) : pool_(pool), chunk_(pool.take()) {}

  [[nodiscard]] Bytes unread() const { return {chunk_->bytes + start_, end_ - start_}; }
  [[nodiscard]] Chunk* chunk() const { return chunk_; }
  void consume(size_t count) { start_ += count; }

  // Where more bytes go. Call it only while less than one record is unread.
  std::span<uint8_t> room() {
    if (end_ == Chunk::size) {
      Chunk* next = pool_.take();
      std::memcpy(next->bytes, unread().data(), unread().size());
      pool_.release(chunk_);
      chunk_ = next;
      end_ -= start_;
      start_ = 0;
    }
    return {chunk_->bytes + end_, Chunk::size - end_};
  }
  void commit(size_t count) { end_ += count; }

 private:
  ChunkPool& pool_;
  Chunk* chunk_;
  size_t start_ = 0;
  size_t end_ = 0;
};

}  // namespace phost::file
