// A tracepoint's `print fmt`, run by libtraceevent.
#pragma once

#include <phost/emitter.h>

#include <phost/cxx/reader.hpp>
#include <vector>

struct tep_event;
struct tep_format_field;
struct tep_handle;
struct tep_print_arg;

namespace phost::tracepoint {

// libtraceevent trusts both the format and the payload, and either can come from a stranger's
// file. So it runs on a padded copy of the payload, and only expressions that stay inside that
// copy and divide by no zero are run. Otherwise the fields are printed as name=value.
class PrintFormat {
 public:
  explicit PrintFormat(tep_event& event);

  void print(const Reader& payload, phost_emitter& out) const;

 private:
  void check(const tep_print_arg& argument);
  void check_buffer(const tep_print_arg* argument);
  void check_count(const tep_print_arg* argument);
  [[nodiscard]] bool suits(const Reader& payload) const;

  tep_event& event_;
  bool fields_in_bounds_ = true;
  bool runnable_;
  std::vector<const tep_format_field*> counts_;  // fields that serve as lengths or indices
};

}  // namespace phost::tracepoint
