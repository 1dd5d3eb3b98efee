// Shows on a terminal that a long recording is being read.
#pragma once

#include "pipeline/event.hpp"

namespace phost {

// Stands before another sink. It shows nothing unless standard error is a terminal and the work
// takes a while, and it leaves nothing behind.
class Progress : public Sink {
 public:
  explicit Progress(Sink& next);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() override { erase(); }

  bool consume(const Event& event) override;
  void finish() override;

 private:
  void erase();

  Sink& next_;
  bool on_terminal_;
  bool shown_ = false;
  uint64_t due_ns_;
  uint64_t events_ = 0;
  uint64_t first_ns_ = 0;
};

}  // namespace phost
