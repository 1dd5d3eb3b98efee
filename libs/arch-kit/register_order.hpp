// The kernel's arrays of saved registers, each described by the DWARF number in each of its slots.
#pragma once

#include <phost/draft/frame_model.h>

#include <phost/cxx/reader.hpp>

namespace phost::arch {

using Order = std::span<const uint8_t>;
constexpr uint8_t pc = 0xfe;
constexpr uint8_t no = 0xff;  // a slot that unwinding does not need

constexpr uint64_t every_slot = UINT64_MAX;

// Reads a word for each slot whose bit is set in `present`. Returns what read_registers must.
int32_t read_slots(Reader slots, Order order, uint64_t present, uint64_t value_mask,
                   phost_registers& out);

// Says that the interrupted registers lie `offset` bytes above the stack pointer.
void describe_signal_frame(uint32_t stack_pointer, int32_t offset, Order order, uint8_t word_size,
                           phost_frame_rule& rule);

}  // namespace phost::arch
