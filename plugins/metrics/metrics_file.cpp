#include "metrics_file.hpp"

#include <Poco/JSON/Parser.h>
#include <Poco/String.h>
#include <fmt/core.h>

#include <phost/cxx/error.hpp>

#include "procfs/kernel_file.hpp"

namespace phost::metrics {
namespace {

constexpr size_t max_bytes = 16uz << 20;
constexpr int max_depth = 32;

Error bad_file(const std::string& cause) {
  return {PHOST_BAD_INPUT, cause,
          R"(write it as [{"MetricName": "NAME", "MetricExpr": "EXPRESSION"}, ...])"};
}

// Takes the metrics as they are parsed, so that no tree is built and nesting is refused at once.
class Collector : public Poco::JSON::Handler {
 public:
  std::vector<Definition> definitions;
  size_t entries = 0;

  void reset() override {}
  void startArray() override { descend(depth_ != entry_depth - 1); }
  void endArray() override { --depth_; }
  void startObject() override {
    descend(depth_ != 0);
    if (depth_ == entry_depth) {
      entry_ = {};
      ++entries;
    }
  }
  void endObject() override {
    if (depth_-- != entry_depth || (entry_.name.empty() && entry_.expression.empty())) {
      return;
    }
    if (entry_.name.empty() || entry_.expression.empty()) {
      throw bad_file(fmt::format("entry {} has no {}", entries,
                                 entry_.name.empty() ? "MetricName" : "MetricExpr"));
    }
    definitions.push_back(entry_);
  }

  void key(const std::string& name) override {
    member_ = depth_ != entry_depth        ? nullptr
              : name == "MetricName"       ? &entry_.name
              : name == "MetricExpr"       ? &entry_.expression
              : name == "MetricGroup"      ? &entry_.groups
              : name == "ScaleUnit"        ? &entry_.scale_unit
              : name == "BriefDescription" ? &entry_.description
                                           : nullptr;
  }
  void value(const std::string& text) override {
    if (member_ != nullptr) {
      *std::exchange(member_, nullptr) = Poco::trim(text);
    } else {
      other_value();
    }
  }
  void null() override { member_ = nullptr; }
  void value(int /*number*/) override { other_value(); }
  void value(unsigned /*number*/) override { other_value(); }
  void value(Poco::Int64 /*number*/) override { other_value(); }
  void value(Poco::UInt64 /*number*/) override { other_value(); }
  void value(double /*number*/) override { other_value(); }
  void value(bool /*truth*/) override { other_value(); }

 private:
  static constexpr int entry_depth = 2;

  void refuse_unless(bool in_place) const {
    if (!in_place) {
      throw bad_file("it is not an array of objects");
    }
    if (member_ != nullptr) {
      throw bad_file(fmt::format("entry {} has a value that should be a string", entries));
    }
  }
  void other_value() const { refuse_unless(depth_ >= entry_depth); }
  void descend(bool in_place) {
    refuse_unless(in_place);
    if (++depth_ > max_depth) {
      throw bad_file(fmt::format("it nests more than {} deep", max_depth));
    }
  }

  int depth_ = 0;
  Definition entry_;
  std::string* member_ = nullptr;  // where the next value goes
};

std::vector<Definition> parse(const std::string& text) {
  if (text.size() > max_bytes) {
    throw bad_file(fmt::format("it is larger than {} MiB", max_bytes >> 20));
  }
  Poco::SharedPtr<Collector> collector(new Collector);
  try {
    Poco::JSON::Parser(collector).parse(text);
  } catch (const Poco::Exception& failure) {
    throw bad_file(
        fmt::format("it is not JSON, near entry {}: {}", collector->entries, failure.message()));
  }
  return std::move(collector->definitions);
}

}  // namespace

std::vector<Definition> read_metrics_file(const std::string& path) {
  const std::string attempt = "cannot read the metrics in " + path;
  const std::optional<std::string> text = procfs::read_file(path, AT_FDCWD, max_bytes + 1);
  if (!text) {
    throw os_error(attempt, errno, "check --metrics-file and the setting stat.metrics-files");
  }
  try {
    return parse(*text);
  } catch (const Error& error) {
    throw error.context(attempt);
  }
}

}  // namespace phost::metrics
