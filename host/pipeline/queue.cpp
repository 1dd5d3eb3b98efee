#include "pipeline/queue.hpp"

#include <fcntl.h>

#include <cstdlib>

#include "pipeline/packed_event.hpp"

namespace phost {
namespace {

constexpr size_t block_capacity = 128uz << 10;
constexpr size_t most_spare_blocks = 16;
constexpr size_t look_ahead = 2048;

// Blocks in the file share no page, so that each can be freed once it has been read.
off_t whole_pages(size_t size) {
  const auto page = static_cast<size_t>(getpagesize());
  return static_cast<off_t>((size + page - 1) / page * page);
}

Descriptor create_spill_file() {
  // /tmp is often kept in memory, which is what spilling is meant to save.
  for (const char* folder :
       {static_cast<const char*>(secure_getenv("TMPDIR")), "/var/tmp", "/tmp"}) {
    if (folder != nullptr) {
      if (Descriptor file{open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600)}) {
        return file;
      }
    }
  }
  return {};
}

}  // namespace

void Queue::push(const Event& event) {
  const size_t size = packed_size(event);
  if (size > filling_.capacity - filling_.size) {
    if (filling_.size != 0) {
      flush(0);
    }
    filling_ = fresh_block(size);
  }
  pack(event, filling_.bytes.get() + filling_.size);
  filling_.size += size;
}

void Queue::flush(uint64_t horizon_ns) {
  std::unique_lock lock(mutex_);
  if (filling_.size == 0 && !blocks_.empty()) {
    blocks_.back().horizon_ns = horizon_ns;
    return;
  }
  Block block = std::exchange(filling_, {});
  block.horizon_ns = horizon_ns;
  if (in_memory_ >= limits_.memory && in_file_ + block.size <= limits_.spill && block.size != 0) {
    lock.unlock();
    const bool spilled = spill(block);
    lock.lock();
    if (spilled) {
      in_file_ += block.size;
      spare_.push_back({std::move(block.bytes), std::exchange(block.capacity, 0)});
    }
  }
  changed_.wait(lock, [&] { return !block.bytes || in_memory_ < limits_.memory || abandoned_; });
  if (!abandoned_) {
    in_memory_ += block.capacity;
    blocks_.push_back(std::move(block));
    lock.unlock();
    changed_.notify_all();
  }
}

void Queue::close() {
  flush(0);
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

void Queue::abandon() {
  const std::scoped_lock lock(mutex_);
  abandoned_ = true;
  changed_.notify_all();
}

void Queue::feed(Sink& sink) {
  Event event{};
  for (Block block; pop(block);) {
    if (!block.bytes && block.size != 0) {
      read_back(block);
    }
    size_t fetched = 0;
    for (uint8_t *next = block.bytes.get(), *end = next + block.size; next != end;) {
      next = unpack(next, event);
      // Another processor wrote the block, and sinks read frames backwards.
      for (; fetched < block.size && fetched < next - block.bytes.get() + look_ahead;
           fetched += 64) {
        __builtin_prefetch(&block.bytes[fetched]);
      }
      if (!sink.consume(event)) {
        return;
      }
    }
    std::unique_lock lock(mutex_);
    const bool idle = blocks_.empty() && block.horizon_ns != 0;
    lock.unlock();
    if (idle) {
      sink.idle(block.horizon_ns);
    }
  }
}

Queue::Block Queue::fresh_block(size_t capacity) {
  {
    const std::scoped_lock lock(mutex_);
    while (!spare_.empty()) {
      Block block = std::move(spare_.back());
      spare_.pop_back();
      if (block.capacity >= capacity) {
        return block;
      }
    }
  }
  capacity = std::max(capacity, block_capacity);
  return {std::make_unique_for_overwrite<uint8_t[]>(capacity), capacity};
}

bool Queue::spill(Block& block) {
  if (!file_) {
    file_ = create_spill_file();
  }
  if (pwrite(file_.get(), block.bytes.get(), block.size, file_end_) !=
      static_cast<ssize_t>(block.size)) {
    return false;
  }
  block.file_offset = file_end_;
  file_end_ += whole_pages(block.size);
  return true;
}

void Queue::read_back(Block& block) {
  Block storage = fresh_block(block.size);
  block.bytes = std::move(storage.bytes);
  block.capacity = storage.capacity;
  if (pread(file_.get(), block.bytes.get(), block.size, block.file_offset) !=
      static_cast<ssize_t>(block.size)) {
    throw os_error("cannot read back the events that waited on disk", errno,
                   "set TMPDIR to a folder on a sound disk");
  }
  fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, block.file_offset,
            whole_pages(block.size));
}

// Gives the previous block back, and takes the next.
bool Queue::pop(Block& block) {
  std::unique_lock lock(mutex_);
  if (block.bytes && spare_.size() < most_spare_blocks) {
    spare_.push_back({std::move(block.bytes), block.capacity});
  }
  changed_.wait(lock, [&] { return !blocks_.empty() || closed_; });
  if (blocks_.empty()) {
    return false;
  }
  block = std::move(blocks_.front());
  blocks_.pop_front();
  in_memory_ -= block.capacity;
  in_file_ -= block.bytes ? 0 : block.size;
  changed_.notify_all();
  return true;
}

}  // namespace phost
