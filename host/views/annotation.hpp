// A function's instructions and source lines with their shares of its samples.
#pragma once

#include <phost/draft/listing.h>

#include <map>
#include <optional>

#include "profile/profile.hpp"

namespace phost {

// The samples that were taken in one function's own code.
struct SampledFunction {
  // An object's index, and the function's offset in it.
  using Key = std::pair<uint32_t, uint64_t>;
  // Of a site that has a name.
  static Key key_of(const Site& site);

  const Site* site = nullptr;  // any in the function
  Weight total;
  std::map<uint64_t, Weight> by_offset;
};

// Leaves out code that has no name.
std::map<SampledFunction::Key, SampledFunction> sampled_functions(const Profile& profile,
                                                                  const Profile::Sums& sums);

struct Annotation {
  struct Line {
    std::string text;  // escaped, with the share
    double percent = 0;
  };

  std::string heading;
  std::vector<Line> lines;
  std::map<std::string, double> by_source_line;  // percentages, by escaped "file:line"
};

class Annotator {
 public:
  explicit Annotator(const phost_host& host) : host_(host) {}

  // -n, --show-total-period, --source, -M and --full-paths.
  void define(Options& options);
  // Throws if the function's code is not to be had.
  Annotation annotate(const SampledFunction& function, const phost_event_type& type);

 private:
  enum class Value : uint8_t { percent, samples, period };
  struct Writer;

  const phost_host& host_;
  std::optional<Instance<phost_listing>> listing_;
  Value value_ = Value::percent;
  bool source_ = true;
  bool intel_ = false;
  bool full_paths_ = false;
};

}  // namespace phost
