// A run of programs/subject.c, held until the test has opened its events.
#pragma once

#include <phost/draft/target.h>

#include <phost/cxx/descriptor.hpp>
#include <string>

namespace phost::test {

// Compiled on first use, without PIE and with frame pointers.
const std::string& subject_path();

class Subject {
 public:
  // Waits before its exec, or in the modes "attachable" and "breeding" after it.
  Subject(const std::string& mode, int count);
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  ~Subject();

  void release() { gate_ = Descriptor(); }
  // Whether it has ended, which it must have done without a fault.
  bool ended(bool wait = false);

  int32_t pid;
  phost_target target;

 private:
  Descriptor gate_;
  bool ended_ = false;
};

}  // namespace phost::test
