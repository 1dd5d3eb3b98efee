// The calls that touch given paths.
#pragma once

#include "syscalls/call.hpp"
#include "values/path_matcher.hpp"

namespace phost {

class PathFilter {
 public:
  PathFilter(Catalogs& catalogs, const std::vector<std::string>& paths)
      : call_(catalogs), matcher_(paths, call_.captures()) {}

  // By name or through a descriptor, in an argument or the result.
  bool touches(const Call& call) {
    call_.load(call);
    matcher_.reset();
    for (const Variant::Argument& argument : call_.variant().arguments) {
      call_.emit(argument, matcher_);
    }
    if (call_.has_decoded_result()) {
      matcher_.reach_result();
      call_.emit_result(matcher_);
    }
    return matcher_.matched();
  }

 private:
  DecodedCall call_;
  PathMatcher matcher_;
};

}  // namespace phost
