#include "views/annotation.hpp"

#include <fmt/core.h>

#include "cli/values.hpp"
#include "profile/names.hpp"
#include "text/escape.hpp"
#include "views/graph_text.hpp"

namespace phost {

SampledFunction::Key SampledFunction::key_of(const Site& site) {
  return {site.object->index, site.offset - site.locations.back().symbol_offset};
}

std::map<SampledFunction::Key, SampledFunction> sampled_functions(const Profile& profile,
                                                                  const Profile::Sums& sums) {
  std::map<SampledFunction::Key, SampledFunction> functions;
  for (const Profile::Bucket& bucket : sums.buckets) {
    if (const Site& site = profile.stacks().site(bucket.stack);
        site.locations.back().symbol != nullptr) {
      SampledFunction& function = functions[SampledFunction::key_of(site)];
      function.site = &site;
      function.total += bucket.weight;
      function.by_offset[site.offset] += bucket.weight;
    }
  }
  return functions;
}

struct Annotator::Writer {
  void put(const phost_instruction& instruction) {
    const std::string symbol = printable(function.site->locations.back().symbol);
    if (out.lines.empty()) {
      put_remark(fmt::format("{:016x} <{}>:", instruction.address, symbol));
    }
    Weight weight;
    for (auto at = function.by_offset.lower_bound(instruction.offset);
         at != function.by_offset.end() && at->first < instruction.offset + instruction.length;
         ++at) {
      weight += at->second;
    }
    const double percent = percentage(weight.period, function.total.period);
    if (instruction.file != nullptr) {
      put_source(instruction, symbol, percent);
    }
    const std::string share =
        options.value_ == Value::percent
            ? fmt::format("{:.2f}", percent)
            : std::to_string(options.value_ == Value::samples ? weight.samples : weight.period);
    out.lines.push_back({fmt::format("{:>{}} :   {:x}:   {}", share, width(), instruction.address,
                                     printable(instruction.text)),
                         percent});
  }

  void put_source(const phost_instruction& instruction, const std::string& symbol, double percent) {
    const std::string file =
        printable(options.full_paths_ ? instruction.file : base_name(instruction.file));
    const std::string now =
        instruction.inlined != nullptr
            ? fmt::format("{} (inlined) in {}:", printable(instruction.inlined), file)
            : fmt::format("{} in {}:", symbol, file);
    if (std::exchange(scope, now) != now) {
      put_remark(now);
      line.reset();
    }
    if (std::exchange(line, instruction.line) != instruction.line) {
      put_remark(instruction.source != nullptr
                     ? fmt::format("{:<4} {}", instruction.line, printable(instruction.source))
                     : std::to_string(instruction.line));
    }
    if (percent > 0) {
      out.by_source_line[fmt::format("{}:{}", file, instruction.line)] += percent;
    }
  }

  void put_remark(const std::string& text) {
    out.lines.push_back({fmt::format("{:{}} : {}", "", width(), text)});
  }

  [[nodiscard]] int width() const { return options.value_ == Value::period ? 12 : 8; }

  const Annotator& options;
  const SampledFunction& function;
  Annotation out;
  std::string scope;
  std::optional<uint32_t> line;
};

void Annotator::define(Options& options) {
  options.action({'n', "show-nr-samples"}, "show numbers of samples instead of percentages",
                 [this](bool on) { value_ = on ? Value::samples : Value::percent; });
  options.action({0, "show-total-period"}, "show the sums of the periods instead",
                 [this](bool on) { value_ = on ? Value::period : Value::percent; });
  options.flag({0, "source"}, "show source lines (the default)", source_);
  options.value(
      {'M', "disassembler-style"}, "att|intel", "the syntax of x86 instructions",
      [this](const std::string& text) { intel_ = parse_choice(text, {"att", "intel"}) == 1; });
  options.flag({'P', "full-paths"}, "show source files with their folders", full_paths_);
}

Annotation Annotator::annotate(const SampledFunction& function, const phost_event_type& type) {
  constexpr const char* value_names[] = {"Percent", "Samples", "Period"};
  if (!listing_) {
    listing_.emplace(host_, PHOST_LISTING_ID);
  }
  std::vector<uint64_t> sampled;
  sampled.reserve(function.by_offset.size());
  for (const auto& [offset, weight] : function.by_offset) {
    sampled.push_back(offset);
  }
  Writer writer{*this, function};
  const phost_listing_request request{
      .size = sizeof request,
      .flags = (source_ ? uint32_t{PHOST_LISTING_SOURCE} : 0) |
               (intel_ ? uint32_t{PHOST_LISTING_INTEL_SYNTAX} : 0),
      .object = function.site->object,
      .start = SampledFunction::key_of(*function.site).second,
      .known = sampled.data(),
      .known_count = sampled.size(),
      .put =
          [](void* context, const phost_instruction* instruction) {
            static_cast<Writer*>(context)->put(*instruction);
          },
      .context = &writer,
  };
  const std::string object = short_object_name(*function.site);
  try {
    check((*listing_)->list, listing_->get(), &request);
  } catch (const Error& failure) {
    throw failure.context(
        fmt::format("cannot annotate {} in {}", function.site->locations.back().symbol, object));
  }
  writer.out.heading = fmt::format(
      "{:>{}} |  Source code & Disassembly of {} for {} ({} samples, percent: local period)",
      value_names[static_cast<int>(value_)], writer.width(), printable(object),
      printable(type.name), function.total.samples);
  return std::move(writer.out);
}

}  // namespace phost
