#include "kernel/kernel_lookup.hpp"

#include <algorithm>
#include <procfs/bpf_call.hpp>
#include <procfs/kernel_file.hpp>

namespace phost::symbols {

using procfs::bpf;

namespace {

struct Exchange {
  uint64_t address;
  char text[1024];  // "name+0x10/0x40 [module]", or "0xADDRESS" where there is no symbol
};

uint64_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

Descriptor make_cell(uint32_t size, uint32_t flags) {
  return Descriptor(bpf(BPF_MAP_CREATE, [&](bpf_attr& request) {
    request.map_type = BPF_MAP_TYPE_ARRAY;
    request.key_size = sizeof(uint32_t);
    request.value_size = size;
    request.max_entries = 1;
    request.map_flags = flags;
  }));
}

// The verifier takes a format only from a frozen map.
Descriptor make_format() {
  constexpr char format[] = "%pS";
  constexpr uint32_t key = 0;
  Descriptor cell = make_cell(sizeof format, BPF_F_RDONLY_PROG);
  bpf(BPF_MAP_UPDATE_ELEM, [&](bpf_attr& request) {
    request.map_fd = cell.get();
    request.key = address_of(&key);
    request.value = address_of(format);
  });
  bpf(BPF_MAP_FREEZE, [&](bpf_attr& request) { request.map_fd = cell.get(); });
  return cell;
}

// bpf_snprintf(exchange->text, sizeof exchange->text, format, &exchange->address, 8)
Descriptor load_program(const Descriptor& exchange, const Descriptor& format) {
  const auto point = [](uint8_t target, const Descriptor& cell) {
    // NOLINTNEXTLINE(misc-redundant-expression): two of the three are 0
    return bpf_insn{BPF_LD | BPF_DW | BPF_IMM, target, BPF_PSEUDO_MAP_VALUE, 0, cell.get()};
  };
  const auto set = [](uint8_t target, int32_t value) {
    return bpf_insn{BPF_ALU64 | BPF_MOV, target, 0, 0, value};
  };
  const bpf_insn code[] = {point(1, exchange),
                           {.imm = offsetof(Exchange, text)},
                           set(2, sizeof(Exchange::text)),
                           point(3, format),
                           {},
                           point(4, exchange),
                           {},
                           set(5, sizeof(Exchange::address)),
                           {.code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_snprintf},
                           set(0, 0),
                           {.code = BPF_JMP | BPF_EXIT}};
  return Descriptor(bpf(BPF_PROG_LOAD, [&](bpf_attr& request) {
    request.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
    request.insns = address_of(code);
    request.insn_cnt = std::size(code);
    request.license = address_of("Dual MIT/GPL");
  }));
}

// "bpf_prog_", the program's tag, and its name if it has one.
bool names_bpf_program(std::string_view name) {
  constexpr std::string_view prefix = "bpf_prog_";
  constexpr size_t tag_digits = size_t{2} * BPF_TAG_SIZE;
  return name.starts_with(prefix) &&
         std::min(name.find_first_not_of("0123456789abcdef", prefix.size()), name.size()) ==
             prefix.size() + tag_digits;
}

}  // namespace

KernelLookup::KernelLookup() {
  if (const Descriptor cell = make_cell(sizeof(Exchange), BPF_F_MMAPABLE)) {
    program_ = load_program(cell, make_format());
    exchange_ = MemoryMap(sizeof(Exchange), PROT_READ | PROT_WRITE, MAP_SHARED, cell.get());
  }
}

std::optional<KernelLookup::Symbol> KernelLookup::find(uint64_t address) {
  if (!program_) {
    return std::nullopt;
  }
  auto& exchange = *reinterpret_cast<Exchange*>(exchange_.data());
  exchange.address = address;
  if (bpf(BPF_PROG_TEST_RUN, [&](bpf_attr& request) { request.test.prog_fd = program_.get(); }) !=
      0) {
    return std::nullopt;
  }
  std::string_view text = exchange.text;
  const std::string_view name = procfs::take_until(text, '+');
  if (!text.starts_with("0x")) {
    return std::nullopt;
  }
  const auto offset = procfs::leading_number<uint64_t>(procfs::take_until(text, ' ').substr(2), 16);
  return Symbol{std::string(name), std::string(names_bpf_program(name) ? "[bpf]" : text), offset};
}

}  // namespace phost::symbols
