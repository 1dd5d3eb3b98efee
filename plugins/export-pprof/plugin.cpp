// pprof's profile.proto. A protobuf's fields may come in any order, so strings, functions and
// locations are written as they are met, and only the sums are kept.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <phost/cxx/export.hpp>
#include <phost/cxx/path_tree.hpp>
#include <protozero/pbf_builder.hpp>
#include <string>
#include <unordered_map>

#include "gzip_writer.hpp"
#include "profile_fields.hpp"

namespace phost::exports {
namespace {

using namespace pprof;
using protozero::pbf_builder;

class Pprof {
 public:
  explicit Pprof(phost_export_output& output) : file_(output) {
    text("");  // the string table starts with it
    profile_.add_int64(Profile::comment, text(output.title));
  }

  void add(const phost_export_event& event) {
    if (event.kind == PHOST_EXPORT_LOST) {
      lost_ += event.weight;
    }
    if (!is_measurement(event)) {
      return;
    }
    const uint32_t column = std::ranges::find(types_, event.type) - types_.begin();
    slot(types_, column) = event.type;
    Sum& sum = slot(sums_, sum_ids_({event.stack->id, series_({event.thread->id, column})}) - 1);
    sum = {event.stack, event.thread, column, sum.count + 1, sum.weight + event.weight};
    first_ns_ = std::min(first_ns_, event.time_ns);
    last_ns_ = std::max(last_ns_, event.time_ns + event.duration_ns);
  }

  void finish() {
    for (const phost_export_type* type : types_) {
      add_value_type(types_.size() == 1 ? "samples" : std::string(type->name) + "_samples",
                     "count");
      add_value_type(type->name, type->unit == PHOST_UNIT_NANOSECONDS ? "nanoseconds" : "count");
    }
    if (types_.empty()) {
      add_value_type("samples", "count");
    } else {
      profile_.add_int64(Profile::default_sample_type, text(types_.front()->name));
      profile_.add_uint64(Profile::duration_nanos, last_ns_ - first_ns_);
    }
    if (lost_ != 0) {
      profile_.add_int64(Profile::comment, text(fmt::format("{} events were lost", lost_)));
    }
    for (const Sum& sum : sums_) {
      add_sample(sum);
      flush();
    }
    add_mappings();
    flush();
    file_.finish();
  }

 private:
  struct Sum {
    const phost_export_stack* stack;
    const phost_export_thread* thread;
    size_t column;
    uint64_t count;
    uint64_t weight;
  };
  // Mapped at 0, so that a location's address is its offset in the file.
  struct Object {
    uint64_t id;
    uint64_t limit;
  };
  using ObjectKey = std::pair<std::string_view, std::string>;  // path and build-id

  void flush() {
    file_.append(pending_);
    pending_.clear();
  }

  // These three may write a field of the profile, so call them before starting a nested message.
  int64_t text(const std::string& value) {
    const auto [found, added] = strings_.try_emplace(value, strings_.size());
    if (added) {
      profile_.add_string(Profile::string_table, value);
    }
    return found->second;
  }

  uint64_t function_id(const phost_export_frame& frame) {
    const std::pair key(text(frame.function), text(frame.file));
    const auto [found, added] = functions_.try_emplace(key, functions_.size() + 1);
    if (added) {
      pbf_builder<Function> function(profile_, Profile::function);
      function.add_uint64(Function::id, found->second);
      function.add_int64(Function::name, key.first);
      function.add_int64(Function::filename, key.second);
    }
    return found->second;
  }

  uint64_t location_id(const phost_export_site& site) {
    const uint64_t id = uint64_t{site.id} + 1;
    if (std::exchange(slot(written_sites_, site.id), 1) != 0) {
      return id;
    }
    std::vector<uint64_t> functions;
    for (const phost_export_frame& frame : frames_of(site)) {
      functions.push_back(function_id(frame));
    }
    const ObjectKey key(
        site.object,
        fmt::format("{:02x}", fmt::join(std::span(site.build_id.bytes, site.build_id.length), "")));
    Object& object = objects_.try_emplace(key, Object{objects_.size() + 1, 0}).first->second;
    object.limit = std::max(object.limit, site.offset + 1);

    pbf_builder<Location> location(profile_, Profile::location);
    location.add_uint64(Location::id, id);
    location.add_uint64(Location::mapping_id, object.id);
    location.add_uint64(Location::address, site.offset);
    for (size_t index = 0; index < functions.size(); ++index) {
      pbf_builder<Line> line(location, Location::line);
      line.add_uint64(Line::function_id, functions[index]);
      line.add_int64(Line::line, site.frames[index].line);
    }
    return id;
  }

  void add_value_type(const std::string& name, const std::string& unit) {
    const std::pair texts(text(name), text(unit));
    pbf_builder<ValueType> type(profile_, Profile::sample_type);
    type.add_int64(ValueType::type, texts.first);
    type.add_int64(ValueType::unit, texts.second);
  }

  void add_sample(const Sum& sum) {
    std::vector<uint64_t> locations;
    for (const phost_export_stack* stack = sum.stack; stack != nullptr; stack = stack->caller) {
      locations.push_back(location_id(*stack->site));
    }
    std::vector<uint64_t> values(2 * types_.size());
    values[2 * sum.column] = sum.count;
    values[2 * sum.column + 1] = sum.weight;
    const std::tuple<int64_t, Label, int64_t> labels[] = {
        {text("comm"), Label::str, text(sum.thread->comm)},
        {text("pid"), Label::num, sum.thread->pid},
        {text("tid"), Label::num, sum.thread->tid}};

    pbf_builder<Sample> sample(profile_, Profile::sample);
    sample.add_packed_uint64(Sample::location_id, locations.begin(), locations.end());
    sample.add_packed_uint64(Sample::value, values.begin(), values.end());
    for (const auto& [key, field, value] : labels) {
      pbf_builder<Label> label(sample, Sample::label);
      label.add_int64(Label::key, key);
      label.add_int64(field, value);
    }
  }

  // pprof takes the first mapping for the program.
  void add_mappings() {
    for (const bool programs : {true, false}) {
      for (const auto& [key, object] : objects_) {
        const std::string_view path = key.first;
        if (programs == (path.starts_with('/') && !path.contains(".so"))) {
          add_mapping(key, object);
        }
      }
    }
  }

  void add_mapping(const ObjectKey& key, const Object& object) {
    const std::pair texts(text(std::string(key.first)), text(key.second));
    pbf_builder<Mapping> mapping(profile_, Profile::mapping);
    mapping.add_uint64(Mapping::id, object.id);
    mapping.add_uint64(Mapping::memory_limit, object.limit);
    mapping.add_int64(Mapping::filename, texts.first);
    mapping.add_int64(Mapping::build_id, texts.second);
    for (const Mapping resolved : {Mapping::has_functions, Mapping::has_filenames,
                                   Mapping::has_line_numbers, Mapping::has_inline_frames}) {
      mapping.add_bool(resolved, true);
    }
  }

  GzipWriter file_;
  std::string pending_;
  pbf_builder<Profile> profile_{pending_};
  std::vector<const phost_export_type*> types_;
  PairNumbering series_;   // of a thread and a column
  PairNumbering sum_ids_;  // of a stack and a series
  std::vector<Sum> sums_;
  std::unordered_map<std::string, int64_t> strings_;
  std::map<std::pair<int64_t, int64_t>, uint64_t> functions_;  // by name and file
  std::map<ObjectKey, Object> objects_;
  std::vector<uint8_t> written_sites_;
  uint64_t first_ns_ = UINT64_MAX;
  uint64_t last_ns_ = 0;
  uint64_t lost_ = 0;
};

constexpr phost_export table = export_table<Pprof>("pb.gz", PHOST_EXPORT_NEEDS_LINES);
constexpr phost_interface provides[] = {{PHOST_EXPORT_ID, "pprof", &table}, {}};

}  // namespace
}  // namespace phost::exports

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "export-pprof",
    .version = PHOST_VERSION,
    .summary = "a profile for pprof, with files and lines",
    .provides = phost::exports::provides,
};
