#include "views/json_events.hpp"

#include "pipeline/tally.hpp"
#include "text/escape.hpp"

namespace phost {
namespace {

std::string render(const Site& site, const phost_location& location) {
  TextBuffer out;
  out.put(R"(","symbol":)");
  if (location.symbol != nullptr) {
    put_json_string(out, location.symbol);
  } else {
    out.put("null");
  }
  out.put(R"(,"object":)");
  put_json_string(out, site.object_name());
  out.put(R"(,"offset":"0x)");
  out.put_hex(site.offset);
  out.put(location.inlined != 0 ? R"(","inlined":true)" : R"(","inlined":false)");
  if (location.file != nullptr) {
    out.put(R"(,"file":)");
    put_json_string(out, location.file);
  }
  if (location.line != 0) {
    out.put(R"(,"line":)");
    out.put_decimal(location.line);
  }
  return std::string(out.view());
}

void put_branches(TextBuffer& out, const phost_stack_sample& stack) {
  out.put(R"(,"branches":[)");
  for (const phost_branch& branch : std::span(stack.branches, stack.branch_count)) {
    out.put(&branch == stack.branches ? R"({"from":"0x)" : R"(,{"from":"0x)");
    out.put_hex(branch.from);
    out.put(R"(","to":"0x)");
    out.put_hex(branch.to);
    out.put(R"("})");
  }
  out.put(']');
}

}  // namespace

void JsonEvents::begin(TextBuffer& out, std::string_view type, const Event& event,
                       uint64_t time_ns) {
  out.put(R"({"type":")");
  out.put(type);
  out.put(R"(","time_ns":)");
  out.put_decimal(time_ns);
  label_.put(out, event, [&](TextBuffer& label) {
    label.put(R"(,"pid":)");
    label.put_signed(event.pid);
    label.put(R"(,"tid":)");
    label.put_signed(event.tid);
    label.put(R"(,"comm":)");
    put_json_string(label, event.name());
  });
}

void JsonEvents::end(TextBuffer& out, const Event& event) {
  if (event.has_stack() || !event.frames.empty()) {
    out.put(R"(,"stack":[)");
    std::string_view opening = R"(,{"address":"0x)";
    size_t skipped = 1;
    for (const phost_frame& frame : event.frames) {
      for (const std::string& text : members(symbolizer_.site(frame, event.time_ns))) {
        out.put(opening.substr(std::exchange(skipped, 0)));
        out.put_hex(frame.address);
        out.put(text);
        out.put((frame.flags & PHOST_FRAME_GUESSED) != 0 ? R"(,"guessed":true})" : "}");
      }
    }
    out.put(R"(],"stack_end":")");
    out.put(stack_end_name(event.stack_end));
    out.put('"');
  }
  out.put("}\n");
}

void JsonEvents::put_sample(TextBuffer& out, const Event& event) {
  const auto& sample = event.as<phost_sample>();
  begin(out, "event", event, event.time_ns);
  out.put(R"(,"name":)");
  put_json_string(out, sample.type->name);
  out.put(R"(,"period":)");
  out.put_decimal(sample.period);
  if (event.cpu >= 0) {
    out.put(R"(,"cpu":)");
    out.put_signed(event.cpu);
  }
  if (sample.address != 0) {
    out.put(R"(,"data_address":"0x)");
    out.put_hex(sample.address);
    out.put('"');
  }
  if (event.stack != nullptr) {
    put_branches(out, *event.stack);
  }
  out.put(',');
  fields_.put(out, *sample.type, event.payload);
  end(out, event);
}

void JsonEvents::put_lost(TextBuffer& out, const Event& event) {
  begin(out, "lost", event, event.time_ns);
  out.put(R"(,"count":)");
  out.put_decimal(event.as<phost_lost>().count);
  out.put("}\n");
}

const std::vector<std::string>& JsonEvents::members(const Site& site) {
  if (site.id >= members_.size()) {
    members_.resize(site.id + 1);
  }
  std::vector<std::string>& texts = members_[site.id];
  if (texts.empty()) {
    for (const phost_location& location : site.locations) {
      texts.push_back(render(site, location));
    }
  }
  return texts;
}

}  // namespace phost
