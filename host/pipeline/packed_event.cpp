#include "pipeline/packed_event.hpp"

#include <new>
#include <phost/cxx/reader.hpp>
#include <utility>

namespace phost {
namespace {

// Followed by the detail, the payload, the frames and the stack sample, each padded to 8 bytes.
struct Header {
  uint64_t time_ns;
  const phost_abi* abi;
  char comm[sizeof(phost_event::comm)];
  int32_t pid;
  int32_t tid;
  int32_t cpu;
  uint32_t payload_size;
  uint32_t frame_count;
  uint32_t branch_frame_count;
  uint8_t kind;
  uint8_t stack_end;
  uint8_t detail_words;
  bool has_sample;
};

size_t detail_size(const Event& event) {
  return event.detail != nullptr ? event.as<uint32_t>() : 0;
}

// Visits each array that a sample points to. The visitor may change the pointer, and the walk goes
// on through the new one.
template <class Sample, class Visitor>
void for_each_array(Sample& sample, Visitor visit) {
  visit(sample.registers, 1);
  visit(sample.kernel_chain, sample.kernel_chain_count);
  visit(sample.user_chain, sample.user_chain_count);
  visit(sample.user_chain_flags, sample.user_chain_count);
  visit(sample.branches, sample.branch_count);
  visit(sample.replaced_returns, sample.replaced_return_count);
  visit(sample.memory, sample.memory_count);
  for (uint32_t i = 0; i < sample.memory_count; ++i) {
    auto& bytes = const_cast<phost_bytes&>(sample.memory[i].bytes);
    visit(bytes.data, bytes.size);
  }
}

template <class Element>
size_t array_size(const Element* array, size_t count) {
  return array != nullptr ? count * sizeof(Element) : 0;
}

uint8_t* append(uint8_t*& to, const void* data, size_t size) {
  if (size != 0) {
    std::memcpy(to, data, size);
  }
  return std::exchange(to, to + padded(size));
}

// Points an array that is present at the next bytes.
template <class Element>
void place(const Element*& array, const uint8_t* bytes) {
  if (array != nullptr) {
    array = reinterpret_cast<const Element*>(bytes);
  }
}

}  // namespace

size_t packed_size(const Event& event) {
  size_t size = sizeof(Header) + padded(detail_size(event)) + padded(event.payload.size) +
                event.frames.size_bytes() + event.branch_frames.size_bytes();
  if (event.stack != nullptr) {
    size += sizeof *event.stack;
    for_each_array(*event.stack, [&](const auto* array, size_t count) {
      size += padded(array_size(array, count));
    });
  }
  return size;
}

void pack(const Event& event, uint8_t* to) {
  auto* header = new (to) Header{
      .time_ns = event.time_ns,
      .abi = event.abi,
      .pid = event.pid,
      .tid = event.tid,
      .cpu = event.cpu,
      .payload_size = static_cast<uint32_t>(event.payload.size),
      .frame_count = static_cast<uint32_t>(event.frames.size()),
      .branch_frame_count = static_cast<uint32_t>(event.branch_frames.size()),
      .kind = static_cast<uint8_t>(event.kind),
      .stack_end = static_cast<uint8_t>(event.stack_end),
      .detail_words = static_cast<uint8_t>(padded(detail_size(event)) / 8),
      .has_sample = event.stack != nullptr,
  };
  std::memcpy(header->comm, event.comm, sizeof event.comm);
  to += sizeof(Header);
  append(to, event.detail, detail_size(event));
  append(to, event.payload.data, event.payload.size);
  append(to, event.frames.data(), event.frames.size_bytes());
  append(to, event.branch_frames.data(), event.branch_frames.size_bytes());
  if (event.stack != nullptr) {
    auto* sample =
        reinterpret_cast<phost_stack_sample*>(append(to, event.stack, sizeof *event.stack));
    for_each_array(*sample, [&](auto*& array, size_t count) {
      place(array, append(to, array, array_size(array, count)));
    });
  }
}

uint8_t* unpack(uint8_t* from, Event& out) {
  const auto take = [&from](size_t size) { return std::exchange(from, from + padded(size)); };
  const auto& header = *reinterpret_cast<const Header*>(take(sizeof(Header)));
  out.size = sizeof(phost_event);
  out.kind = header.kind;
  out.time_ns = header.time_ns;
  out.pid = header.pid;
  out.tid = header.tid;
  out.cpu = header.cpu;
  std::memcpy(out.comm, header.comm, sizeof out.comm);
  out.abi = header.abi;
  out.stack_end = header.stack_end;
  out.detail = header.detail_words != 0 ? take(header.detail_words * 8) : nullptr;
  out.payload = {take(header.payload_size), header.payload_size};
  const auto take_frames = [&take](size_t count) {
    return std::span(reinterpret_cast<const phost_frame*>(take(count * sizeof(phost_frame))),
                     count);
  };
  out.frames = take_frames(header.frame_count);
  out.branch_frames = take_frames(header.branch_frame_count);
  out.stack = nullptr;
  if (header.has_sample) {
    auto* sample = reinterpret_cast<phost_stack_sample*>(take(sizeof(phost_stack_sample)));
    for_each_array(
        *sample, [&](auto*& array, size_t count) { place(array, take(array_size(array, count))); });
    out.stack = sample;
  }
  return from;
}

void OwnedEvent::assign(const Event& event) {
  if (const size_t size = packed_size(event); size > bytes_.size()) {
    bytes_.resize(size);
  }
  pack(event, bytes_.data());
  unpack(bytes_.data(), event_);
}

}  // namespace phost
