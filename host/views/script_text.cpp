#include "views/script_text.hpp"

#include "profile/names.hpp"
#include "views/payload_text.hpp"

namespace phost {
namespace {

void put_right(TextBuffer& out, std::string_view text, size_t width) {
  if (text.size() < width) {
    out.put_repeated(' ', width - text.size());
  }
  out.put(text);
}

}  // namespace

void ScriptStyle::define(Options& options) {
  options.value({'F', "fields"}, "[TYPE:]FIELDS",
                "show these fields, or with + and - change the default ones: comm, pid, tid, cpu, "
                "time, period, event, trace, addr, ip, sym, symoff, dso, dsoff, srcline, brstack, "
                "brstacksym, brstackoff. TYPE is hw, sw, trace or raw",
                [this](const std::string& text) { fields.parse(text); });
  options.flag({'G', "hide-call-graph"}, "show each sample's own address only", hide_stacks);
  options.flag({0, "ns"}, "show times to the nanosecond", nanoseconds);
  options.flag({0, "reltime"}, "show times since the first sample", relative_time);
  options.flag({0, "deltatime"}, "show times since the sample before", delta_time);
  options.flag({0, "full-source-path"}, "show source files with their folders", full_paths);
  side_events.define(options);
}

ScriptText::ScriptText(const Output& output, Symbolizer& symbolizer, SampleFilter& filter,
                       const ScriptStyle& style, std::span<const phost_event_type* const> types)
    : out_(output), symbolizer_(symbolizer), filter_(filter), style_(style) {
  for (const phost_event_type* type : types) {
    name_width_ = std::max(name_width_, printable(type->name).size());
  }
  if (!types.empty()) {
    side_fields_ = style.fields.fields_of(EventTraits(*types.front()), false);
  }
}

bool ScriptText::consume(const Event& event) {
  if (style_.side_events.shows(event.kind)) {
    put_side_event(event);
  }
  if (event.kind != PHOST_EVENT_SAMPLE || !filter_.accepts(event)) {
    return true;
  }
  const auto& sample = event.as<phost_sample>();
  const bool has_stack = event.has_stack() && !style_.hide_stacks;
  const auto& [fields, name, frames] = layout_of(*sample.type, has_stack);
  const bool shows_stack = has_stack && fields.has(Field::ip);

  // Flame-graph scripts tell a sample's line from a frame's by its first character.
  put_thread(event, fields, !shows_stack);
  if (fields.has(Field::time)) {
    put_time(event.time_ns);
  }
  if (fields.has(Field::period)) {
    out_.put_padded(sample.period, 10);
    out_.put(' ');
  }
  if (fields.has(Field::event)) {
    put_right(out_, name, name_width_);
    out_.put(": ");
  }
  if (fields.has(Field::trace)) {
    put_payload_text(out_, event);
  }
  if (fields.has(Field::addr)) {
    out_.put_hex(sample.address, 16, ' ');
  }
  if (shows_stack) {
    out_.put('\n');
    frames->put_stack(out_, event);
  }
  frames->put_rest(out_, event, fields.has(Field::ip) && !shows_stack);
  out_.flush_if_full();
  return true;
}

void ScriptText::put_side_event(const Event& event) {
  Event actor = event;
  if (event.kind == PHOST_EVENT_FORK) {
    actor.pid = event.as<phost_fork>().parent_pid;
    actor.tid = event.as<phost_fork>().parent_tid;
  }
  if (filter_.in_scope(event) && filter_.selects_thread(actor)) {
    put_thread(actor, side_fields_, true);
    if (side_fields_.has(Field::time)) {
      put_time(event.time_ns);
    }
    SideEvents::put(out_, event);
    out_.flush_if_full();
  }
}

const ScriptText::Layout& ScriptText::layout_of(const phost_event_type& type, bool has_stack) {
  const auto [found, added] = layouts_.try_emplace({&type, has_stack});
  if (added) {
    const FieldSet fields = style_.fields.fields_of(EventTraits(type), has_stack);
    found->second = {
        fields, printable(type.name),
        &frames_.try_emplace(fields, symbolizer_, fields, style_.full_paths).first->second};
  }
  return found->second;
}

void ScriptText::put_thread(const Event& event, FieldSet fields, bool aligned) {
  if (fields.has(Field::comm)) {
    put_right(out_, printable(comm_of(event)), aligned ? 16 : 0);
    out_.put(' ');
  }
  if (fields.has_any({Field::pid, Field::tid})) {
    put_right(out_, std::to_string(fields.has(Field::pid) ? event.pid : event.tid), 7);
    if (fields.has(Field::pid) && fields.has(Field::tid)) {
      const size_t end = out_.size() + 8;
      out_.put('/');
      out_.put_signed(event.tid);
      out_.pad_to(end);
    }
    out_.put(' ');
  }
  if (fields.has(Field::cpu)) {
    out_.put('[');
    out_.put_padded(static_cast<uint32_t>(event.cpu), 3, '0');
    out_.put("] ");
  }
}

void ScriptText::put_time(uint64_t time_ns) {
  uint64_t shown_ns = time_ns;
  // What describes the state at the start has the time 0.
  if ((style_.relative_time || style_.delta_time) && time_ns != 0) {
    shown_ns -= std::min(origin_ns_.value_or(time_ns), time_ns);
    origin_ns_ = style_.delta_time ? time_ns : origin_ns_.value_or(time_ns);
  }
  if (style_.nanoseconds) {
    out_.put_fixed(shown_ns, 9, 15);
  } else {
    out_.put_fixed(shown_ns / 1000, 6, 12);
  }
  out_.put(": ");
}

}  // namespace phost
