#include "reading/record_decoder.hpp"

#include <fmt/core.h>

#include <memory>

#include "procfs/kernel_file.hpp"
#include "tracepoint-format/traceevent.hpp"

namespace phost::ftrace {
namespace {

// The kernel's enum trace_flag_type.
enum : uint8_t {
  interrupts_off = 0x01,
  needs_reschedule = 0x04,
  in_interrupt = 0x08,
  in_softirq = 0x10,
  preempt_reschedule = 0x20,
  in_nmi = 0x40,
  softirqs_off = 0x80,
};

void describe_state(uint64_t flags, uint64_t preempt_count, char* out) {
  const auto index = [flags](uint8_t low, uint8_t high) {
    return ((flags & low) != 0 ? 1 : 0) + ((flags & high) != 0 ? 2 : 0);
  };
  constexpr const char* depths = ".123456789abcdef";
  out[0] = ".dbD"[index(interrupts_off, softirqs_off)];
  out[1] = ".npN"[index(needs_reschedule, preempt_reschedule)];
  out[2] = ((flags & in_nmi) != 0 ? "zZzZ" : ".hsH")[index(in_interrupt, in_softirq)];
  out[3] = depths[preempt_count & 15];
  out[4] = depths[(preempt_count >> 4) & 15];
}

}  // namespace

// A field whose name ends in '?' may be missing.
RecordDecoder::Layout RecordDecoder::read_layout(tep_handle* parser, const Folder& top,
                                                 const std::string& event,
                                                 std::initializer_list<const char*> fields) {
  const std::string text = top.read("events/" + event + "/format");
  tep_event* parsed = nullptr;
  tep_parse_format(parser, &parsed, text.data(), text.size(), "ftrace");
  Layout layout{parsed != nullptr ? parsed->id : -1};
  auto* next = layout.fields.begin();
  for (std::string_view rest : fields) {
    const bool optional = rest.ends_with('?');
    const std::string name(procfs::take_until(rest, '?'));
    const auto* field = parsed != nullptr ? tep_find_any_field(parsed, name.c_str()) : nullptr;
    if (field != nullptr) {
      *next = {static_cast<uint32_t>(field->offset), static_cast<uint32_t>(field->size)};
    } else if (!optional) {
      throw Error(PHOST_UNSUPPORTED,
                  fmt::format("this kernel's {} records have no field '{}'", event, name),
                  "use a newer phost");
    }
    ++next;
  }
  return layout;
}

RecordDecoder::RecordDecoder(const Folder& top, const phost_event_type& type)
    : type_(type), flags_(static_cast<const phost_function_request*>(type.context)->flags) {
  const std::unique_ptr<tep_handle, void (*)(tep_handle*)> parser(tep_alloc(), tep_free);
  const auto read = [&](const char* event, std::initializer_list<const char*> fields) {
    return read_layout(parser.get(), top, event, fields);
  };
  common_ = read("task/task_newtask",
                 {"common_type", "common_pid", "common_flags", "common_preempt_count"});
  new_task_ = read("task/task_newtask", {"pid", "comm"});
  // Some kernels leave the id out, and tell only of threads that rename themselves.
  rename_ = read("task/task_rename", {"pid?", "newcomm"});
  if ((flags_ & PHOST_FUNCTIONS_GRAPH) != 0) {
    entry_ = read("ftrace/funcgraph_entry", {"func", "depth"});
    return_ = read("ftrace/funcgraph_exit", {"func", "depth", "calltime", "rettime"});
  } else {
    call_ = read("ftrace/function", {"ip", "parent_ip"});
    stack_ = read("ftrace/kernel_stack", {"size", "caller"});
  }
}

const RecordDecoder::Name& RecordDecoder::name_of(int32_t tid) {
  Name& name = names_[tid];
  if (name.epoch != epoch_) {
    const std::string known = name.epoch != 0 ? name.text.data() : tid == 0 ? "<idle>" : "<...>";
    set_name(tid, procfs::read_line(fmt::format("/proc/{}/comm", tid)).value_or(known));
  }
  return name;
}

void RecordDecoder::set_name(int32_t tid, std::string_view text) {
  Name& name = names_[tid] = {{}, epoch_};
  text.copy(name.text.data(), name.text.size() - 1);
}

bool RecordDecoder::decode(Bytes record, Slot& slot) {
  const Reader bytes(record, {.word_size = sizeof(long)});
  const auto id = static_cast<int32_t>(number(bytes, common_.fields[0]));
  if (id == entry_.id && (flags_ & PHOST_FUNCTIONS_DURATIONS_ONLY) != 0) {
    return false;
  }
  const auto tid = static_cast<int32_t>(number(bytes, common_.fields[1]));
  uint64_t function = 0;
  slot.record = {};
  slot.chain.clear();
  if (id == entry_.id || id == return_.id) {
    const auto& fields = (id == entry_.id ? entry_ : return_).fields;
    function = number(bytes, fields[0]);
    slot.record.kind = id == entry_.id ? PHOST_FUNCTION_ENTRY : PHOST_FUNCTION_RETURN;
    slot.record.depth = std::max(static_cast<int32_t>(number(bytes, fields[1])), 0);
    if (id == return_.id) {
      // A thread that migrates is timed by two processors' clocks, which may disagree a little.
      const uint64_t start_ns = number(bytes, fields[2]);
      slot.record.duration_ns = std::max(number(bytes, fields[3]), start_ns) - start_ns;
    }
  } else if (id == call_.id) {
    function = number(bytes, call_.fields[0]);
    slot.record.kind = PHOST_FUNCTION_CALL;
    slot.chain = {function, number(bytes, call_.fields[1])};
  } else if (id == stack_.id) {
    Reader callers = bytes.at(stack_.fields[1].offset);
    for (uint64_t left = number(bytes, stack_.fields[0]); left != 0 && callers.remaining() != 0;
         --left) {
      slot.chain.push_back(callers.word());
    }
    slot.record.kind = PHOST_FUNCTION_STACK;
  } else {
    if (id == new_task_.id || id == rename_.id) {
      const auto& fields = (id == rename_.id ? rename_ : new_task_).fields;
      set_name(fields[0].size != 0 ? static_cast<int32_t>(number(bytes, fields[0])) : tid,
               bytes.at(fields[1].offset).padded_text(fields[1].size));
    }
    return false;
  }
  if ((flags_ & PHOST_FUNCTIONS_STATE) != 0) {
    describe_state(number(bytes, common_.fields[2]), number(bytes, common_.fields[3]),
                   slot.record.state);
  }

  slot.sample = {sizeof slot.sample, PHOST_SAMPLE_KERNEL, &type_, function, 1};
  slot.event = {.size = sizeof slot.event,
                .kind = PHOST_EVENT_SAMPLE,
                .pid = tid,
                .tid = tid,
                .detail = &slot.sample,
                .payload = {reinterpret_cast<const uint8_t*>(&slot.record), sizeof slot.record}};
  std::memcpy(slot.event.comm, name_of(tid).text.data(), sizeof slot.event.comm);
  if (!slot.chain.empty()) {
    slot.stack = {.size = sizeof slot.stack,
                  .user_chain_end = PHOST_STACK_COMPLETE,
                  .kernel_chain = slot.chain.data(),
                  .kernel_chain_count = static_cast<uint32_t>(slot.chain.size())};
    slot.event.stack = &slot.stack;
  }
  return true;
}

}  // namespace phost::ftrace
