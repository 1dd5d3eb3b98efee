#include "stack_pieces.hpp"

#include <cstring>
#include <phost/cxx/plugin.hpp>

namespace phost::bpf {
namespace {

phost_bytes bytes_of(const piece& header) {
  return {reinterpret_cast<const uint8_t*>(&header + 1), header.length};
}

const uint64_t* words_of(const piece& header) {
  return reinterpret_cast<const uint64_t*>(&header + 1);
}

std::vector<uint64_t> storage_for(size_t bytes) { return std::vector<uint64_t>((bytes + 7) / 8); }

}  // namespace

void StackPieces::add(const piece& added) {
  if (added.kind == PIECE_REGISTERS) {
    // Any that still wait belong to an event that was lost.
    std::erase_if(waiting_, [&](const Waiting& each) {
      return each.owner == added.owner && each.lane == added.lane;
    });
  }
  waiting_.push_back({added.owner, added.lane, &added});
}

phost_stack_sample& StackPieces::claim(const record& event, const phost_abi& native) {
  Stack& stack = stack_count_ < stacks_.size() ? stacks_[stack_count_] : stacks_.emplace_back();
  ++stack_count_;
  phost_stack_sample& sample = stack.sample;
  sample = sized<phost_stack_sample>();
  sample.branch_index = -1;
  sample.memory = stack.memory.data();
  for (const uint8_t kind : {PIECE_STACK, PIECE_INTERRUPTED_STACK}) {
    if (const phost_memory memory = join(event, kind); memory.bytes.size != 0) {
      stack.memory[sample.memory_count++] = memory;
    }
  }
  for (Waiting& each : waiting_) {
    if (!each.is_for(event)) {
      continue;
    }
    const piece& header = *each.header;
    if (header.kind == PIECE_REGISTERS) {
      sample.abi = header.abi != 0 ? native.compat : &native;
      if (sample.abi->read_registers(PHOST_REGISTERS_PT_REGS, bytes_of(header), 0,
                                     &stack.registers) != 0) {
        sample.registers = &stack.registers;
      }
    } else if (header.kind == PIECE_RETURNS) {
      sample.replaced_returns = words_of(header);
      sample.replaced_return_count = header.length / 8;
    } else if (header.kind == PIECE_KERNEL_CHAIN) {
      sample.kernel_chain = words_of(header);
      sample.kernel_chain_count = header.length / 8;
    }
    if (!each.copy.empty()) {
      copies_.push_back(std::move(each.copy));
    }
  }
  std::erase_if(waiting_, [&](const Waiting& each) { return each.is_for(event); });
  return sample;
}

void StackPieces::begin_batch(uint64_t now_ns, uint64_t latest_ns) {
  // Nothing else clears what is left of a thread's last event if that was lost. Sending the largest
  // stack into a ring that slows its thread takes about four seconds.
  constexpr uint64_t patience_ns = 10'000'000'000;
  stack_count_ = 0;
  copies_.clear();
  std::erase_if(waiting_, [&](const Waiting& each) {
    return !each.copy.empty() && each.copied_ns + patience_ns < latest_ns;
  });
  for (Waiting& each : waiting_) {
    if (each.copy.empty()) {
      const size_t size = sizeof(piece) + each.header->length;
      each.copy = storage_for(size);
      each.copied_ns = now_ns;
      each.header = static_cast<const piece*>(std::memcpy(each.copy.data(), each.header, size));
    }
  }
}

// Pages that could not be read come out as zeros.
phost_memory StackPieces::join(const record& event, uint8_t kind) {
  const auto belongs = [&](const Waiting& each) {
    return each.is_for(event) && each.header->kind == kind;
  };
  const piece* first = nullptr;
  const piece* last = nullptr;
  for (const Waiting& each : waiting_) {
    if (belongs(each)) {
      last = each.header;
      first = first != nullptr ? first : last;
    }
  }
  if (first == last) {
    return first != nullptr ? phost_memory{first->address, bytes_of(*first)} : phost_memory{};
  }
  const size_t size = last->address + last->length - first->address;
  auto* whole = reinterpret_cast<uint8_t*>(copies_.emplace_back(storage_for(size)).data());
  for (const Waiting& each : waiting_) {
    if (belongs(each)) {
      std::memcpy(whole + (each.header->address - first->address), each.header + 1,
                  each.header->length);
    }
  }
  return {first->address, {whole, size}};
}

}  // namespace phost::bpf
