#include "support/snapshot.hpp"

#include <algorithm>
#include <map>
#include <ostream>

#include "support/paths.hpp"

namespace phost::test {
namespace {

const phost_object& object_at(const std::string& path) {
  static std::map<std::string, phost_object> objects;
  const auto [entry, added] = objects.try_emplace(path, sized<phost_object>());
  phost_object& object = entry->second;
  if (added) {
    object.index = objects.size() - 1;
    object.kind = path == "[vdso]"        ? PHOST_OBJECT_VDSO
                  : path.starts_with('[') ? PHOST_OBJECT_SPECIAL
                  : path.empty()          ? PHOST_OBJECT_ANONYMOUS
                                          : PHOST_OBJECT_FILE;
    object.flags = object.kind == PHOST_OBJECT_VDSO ? PHOST_OBJECT_LIVE : 0;
    object.path = entry->first.c_str();
    object.fd = object.root_fd = -1;
  }
  return object;
}

const phost_host& host_with_style(const std::string& style) {
  set_setting("unwind.style", style);
  return host();
}

}  // namespace

void Snapshot::map(uint64_t start, uint64_t end, uint64_t offset, const std::string& path) {
  static uint64_t generations = 0;
  generation = ++generations;
  mappings.push_back({start, end, offset, &object_at(path)});
  std::ranges::sort(mappings, {}, &phost_mapping::start);
}

void Snapshot::add_words(uint64_t address, const std::vector<uint64_t>& words) {
  Memory& part = memory.emplace_back(Memory{address});
  for (const uint64_t word : words) {
    for (unsigned i = 0; i < abi->word_size; ++i) {
      part.bytes.push_back(word >> 8 * (abi->big_endian != 0 ? abi->word_size - 1 - i : i));
    }
  }
}

void Snapshot::set(uint32_t number, uint64_t value) {
  registers.value[number] = value;
  registers.valid |= uint64_t{1} << number;
}

std::ostream& operator<<(std::ostream& out, const Stack& stack) {
  for (const uint64_t address : stack.addresses) {
    out << std::hex << address << std::dec << ' ';
  }
  return out << stack.marks << " end " << stack.end;
}

Unwinder::Unwinder(const char* name, const std::string& style)
    : instance_(host_with_style(style), PHOST_UNWINDER_ID, name) {}

Stack Unwinder::unwind(const Snapshot& snapshot, uint32_t capacity) const {
  std::vector<phost_memory> memory;
  memory.reserve(snapshot.memory.size());
  for (const Snapshot::Memory& part : snapshot.memory) {
    memory.push_back({part.address, {part.bytes.data(), part.bytes.size()}});
  }
  auto sample = sized<phost_stack_sample>();
  sample.registers = snapshot.registers.valid != 0 ? &snapshot.registers : nullptr;
  sample.memory = memory.data();
  sample.memory_count = memory.size();
  sample.user_chain = snapshot.chain.data();
  sample.user_chain_count = snapshot.chain.size();
  sample.replaced_returns = snapshot.replaced_returns.data();
  sample.replaced_return_count = snapshot.replaced_returns.size();
  const phost_address_space space = {sizeof space, static_cast<uint32_t>(snapshot.mappings.size()),
                                     snapshot.mappings.data(), snapshot.generation};
  std::vector<phost_frame> frames(capacity);
  phost_unwind_job job = {.size = sizeof job,
                          .abi = snapshot.abi,
                          .space = &space,
                          .sample = &sample,
                          .frames = frames.data(),
                          .capacity = capacity,
                          .flags = snapshot.job_flags};
  instance_->unwind(instance_.get(), &job);
  Stack stack{.end = job.end};
  for (uint32_t i = 0; i < job.count; ++i) {
    const phost_frame& frame = frames.at(i);
    stack.addresses.push_back(frame.address);
    stack.marks += (frame.flags & PHOST_FRAME_GUESSED) != 0  ? '?'
                   : (frame.flags & PHOST_FRAME_RETURN) != 0 ? 'r'
                                                             : '!';
  }
  return stack;
}

}  // namespace phost::test
