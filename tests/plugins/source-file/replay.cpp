#include "replay.hpp"

#include <fmt/core.h>

#include <phost/cxx/plugin.hpp>
#include <phost/cxx/reader.hpp>

#include "support/paths.hpp"

namespace phost::test {
namespace {

template <class Element>
std::string digest(const char* label, const Element* elements, size_t count) {
  const std::string_view bytes(reinterpret_cast<const char*>(elements), count * sizeof(Element));
  return count == 0
             ? ""
             : fmt::format(" {}={}/{:x}", label, count, std::hash<std::string_view>()(bytes));
}

std::string stack_text(const phost_stack_sample& stack) {
  std::string text = fmt::format(" end={}", stack.user_chain_end) +
                     digest("kernel", stack.kernel_chain, stack.kernel_chain_count) +
                     digest("user", stack.user_chain, stack.user_chain_count) +
                     digest("flags", stack.user_chain_flags,
                            stack.user_chain_flags != nullptr ? stack.user_chain_count : 0) +
                     digest("branches", stack.branches, stack.branch_count) +
                     digest("returns", stack.replaced_returns, stack.replaced_return_count);
  if (stack.branch_count != 0) {
    text += fmt::format(" slot={}", stack.branch_index);
  }
  if (const phost_registers* registers = stack.registers) {
    text += fmt::format(" pc={:x}", registers->pc);
    for (int number = 0; number < PHOST_MAX_REGISTERS; ++number) {
      if ((registers->valid >> number & 1) != 0) {
        text += fmt::format(" {:x}", registers->value[number]);
      }
    }
  }
  for (const phost_memory& piece : std::span(stack.memory, stack.memory_count)) {
    text += fmt::format(" at={:x}", piece.address) +
            digest("memory", piece.bytes.data, piece.bytes.size);
  }
  return text;
}

std::string type_text(const phost_event_type& type) {
  return fmt::format("{} {} {} {} {}", type.name, type.kind, type.call_graph,
                     type.leader != nullptr ? type.leader->name : "-",
                     type.print_fields != nullptr ? "fields" : "-");
}

}  // namespace

std::string text_of(const phost_event& event) {
  std::string text =
      fmt::format("kind={} time={} {}/{}", event.kind, event.time_ns, event.pid, event.tid);
  if (event.abi != nullptr && event.abi->word_size == 4) {
    text += fmt::format(" {}", event.abi->name);
  }
  if (event.comm[0] != '\0') {
    text += fmt::format(" comm={}", event.comm);
  }
  if (event.kind == PHOST_EVENT_SAMPLE) {
    const auto& sample = *static_cast<const phost_sample*>(event.detail);
    text += fmt::format(" {} cpu={} flags={} ip={:x} period={} address={:x}", sample.type->name,
                        event.cpu, sample.flags, sample.ip, sample.period, sample.address);
    if (sample.type->kind == PHOST_TYPE_PROBE) {
      return text;  // its payload is made up
    }
  } else if (event.detail != nullptr && event.kind != PHOST_EVENT_GONE) {  // whose is optional
    text += digest("detail", static_cast<const char*>(event.detail),
                   *static_cast<const uint32_t*>(event.detail));
  }
  return text + digest("payload", event.payload.data, event.payload.size) +
         (event.stack != nullptr ? stack_text(*event.stack) : "");
}

Replay replay(const std::string& path, uint32_t feeds,
              const std::function<void(const phost_event&)>& visit) {
  const auto& source = require<phost_source>(host(), PHOST_SOURCE_ID, "file");
  const phost_source_request request{
      .size = sizeof request, .feeds = feeds | PHOST_FEED_RECORDING, .path = path.c_str()};
  auto info = sized<phost_source_info>();
  void* instance = nullptr;
  Replay result;
  try {
    check(source.open, &host(), &request, &instance, &info);
    for (const phost_event_type* type : std::span(info.types, info.type_count)) {
      result.types.push_back(type_text(*type));
    }
    uint64_t time = 0;
    for (auto batch = sized<phost_batch>(); batch.finished == 0;) {
      check(source.read, instance, 100, &batch);
      for (const phost_event* event : std::span(batch.events, batch.count)) {
        result.events.push_back(text_of(*event));
        result.samples += event->kind == PHOST_EVENT_SAMPLE ? 1 : 0;
        result.in_order = result.in_order && event->time_ns >= time;
        time = event->time_ns;
        if (visit) {
          visit(*event);
        }
      }
    }
  } catch (const Error& failure) {
    result.error = failure.what();
  }
  if (instance != nullptr) {
    source.close(instance);
  }
  return result;
}

}  // namespace phost::test
