#include "print_format.hpp"

#include <algorithm>

#include "traceevent.hpp"

namespace phost::tracepoint {
namespace {

// Offsets and lengths have 16 bits. An element has up to 8 bytes, and its array a relative offset.
constexpr uint64_t max_payload = 0xffff;
constexpr size_t padded_size = 11 * (max_payload + 1);

std::optional<uint64_t> constant(const tep_print_arg* argument) {
  return argument != nullptr && argument->type == TEP_PRINT_ATOM ? number_in(argument->atom.atom)
                                                                 : std::nullopt;
}

bool in_bounds(const tep_format_field* field) {
  for (; field != nullptr; field = field->next) {
    if (field->offset < 0 || field->size < 0 || field->elementsize > max_payload ||
        uint64_t(field->offset) + uint64_t(field->size) > max_payload) {
      return false;
    }
  }
  return true;
}

struct Workspace {
  Workspace() { trace_seq_init(&text); }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { trace_seq_destroy(&text); }

  trace_seq text;
  std::vector<uint8_t> padded = std::vector<uint8_t>(padded_size);
};

}  // namespace

PrintFormat::PrintFormat(tep_event& event)
    : event_(event),
      fields_in_bounds_(in_bounds(event.format.common_fields) && in_bounds(event.format.fields)),
      runnable_((event.flags & (TEP_EVENT_FL_FAILED | TEP_EVENT_FL_ISFTRACE)) == 0) {
  if (runnable_) {
    walk(event.print_fmt.args, [this](const tep_print_arg& argument) { check(argument); });
  }
}

void PrintFormat::check(const tep_print_arg& argument) {
  if (is_operator(&argument, "/") || is_operator(&argument, "%")) {
    runnable_ &= constant(argument.op.right).value_or(0) != 0;
  } else if (is_operator(&argument, "[")) {
    check_buffer(without_casts(argument.op.left));
    check_count(argument.op.right);
  } else if (argument.type == TEP_PRINT_HEX || argument.type == TEP_PRINT_HEX_STR) {
    check_buffer(argument.hex.field);
    check_count(argument.hex.size);
  } else if (argument.type == TEP_PRINT_INT_ARRAY) {
    check_buffer(argument.int_array.field);
    check_count(argument.int_array.count);
    runnable_ &= constant(argument.int_array.el_size).value_or(UINT64_MAX) <= 8;
  }
}

void PrintFormat::check_buffer(const tep_print_arg* argument) {
  runnable_ &= argument != nullptr &&
               (argument->type == TEP_PRINT_FIELD || argument->type == TEP_PRINT_DYNAMIC_ARRAY);
}

void PrintFormat::check_count(const tep_print_arg* argument) {
  if (is_operator(argument, "/") && constant(argument->op.right).value_or(0) != 0) {
    argument = argument->op.left;
  }
  if (argument != nullptr && argument->type == TEP_PRINT_FIELD) {
    counts_.push_back(tep_find_any_field(&event_, argument->field.name));
    runnable_ &= counts_.back() != nullptr;
  } else if (argument == nullptr || argument->type != TEP_PRINT_DYNAMIC_ARRAY_LEN) {
    runnable_ &= constant(argument).value_or(UINT64_MAX) <= max_payload;
  }
}

// libtraceevent finds the event again by the id that leads the payload.
bool PrintFormat::suits(const Reader& payload) const {
  return runnable_ && payload.at(0).u16() == event_.id &&
         std::ranges::all_of(counts_, [&](const tep_format_field* field) {
           return payload.at(field->offset).number(field->size) <= payload.remaining();
         });
}

void PrintFormat::print(const Reader& payload, phost_emitter& out) const {
  thread_local Workspace workspace;
  trace_seq_reset(&workspace.text);
  if (fields_in_bounds_ && payload.remaining() <= max_payload) {
    std::ranges::copy(payload.rest(), workspace.padded.begin());
    tep_record record = {.size = static_cast<int>(payload.remaining()),
                         .data = workspace.padded.data()};
    if (suits(payload)) {
      tep_print_event(event_.tep, &workspace.text, &record, "%s", TEP_PRINT_INFO);
    } else {
      for (tep_format_field* field = event_.format.fields; field != nullptr; field = field->next) {
        trace_seq_printf(&workspace.text,
                         field == event_.format.fields ? "%s=" : " %s=", field->name);
        tep_print_field_content(&workspace.text, record.data, record.size, field);
      }
    }
    std::fill_n(workspace.padded.begin(), payload.remaining(), 0);
  }
  out.bytes(&out, workspace.text.buffer, workspace.text.len, PHOST_PATH);
}

}  // namespace phost::tracepoint
