// What a request means in terms of ftrace's controls.
#pragma once

#include <phost/draft/function_tracer.h>
#include <phost/draft/source.h>

#include <string>
#include <vector>

namespace phost::ftrace {

struct Setting {
  std::string control;
  std::string value;
  // A kernel without this control behaves as if it had this value, or near enough.
  bool optional = false;
  // Other values that will do, as changing some controls makes the kernel wait.
  std::vector<std::string> alternatives = {};
};

struct Settings {
  // Throws if the request cannot be put in these terms.
  Settings(const phost_function_request& functions, const phost_source_request& request);

  std::string tracer;
  // Controls of the top folder that act on instances too, on some kernels or on all.
  std::vector<Setting> shared;
  // Controls that each instance has, in the order in which to set them. The tracer is not one.
  std::vector<Setting> own;
};

}  // namespace phost::ftrace
