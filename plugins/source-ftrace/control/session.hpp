// The use of a kernel tracer for one run.
#pragma once

#include "control/leftovers.hpp"

namespace phost::ftrace {

// Takes a private instance if the kernel has the tracer there and no shared control has to change.
// Otherwise it borrows the top folder, unless that is in use, and gives it back as it was.
class Session {
 public:
  // Sets all up but the tracer itself. Throws, having changed nothing, if it cannot.
  Session(const phost_host& host, const Settings& settings);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { release(); }

  // The kernel refuses these two while one of the tracer's buffers is open.
  void start() const;
  void release();

  [[nodiscard]] const Folder& top() const { return top_; }
  [[nodiscard]] const Folder& tracer() const { return *tracer_; }

 private:
  bool take_instance(const Settings& settings);
  void borrow_top(const Settings& settings);
  void remove_instance();

  const phost_host& host_;
  Folder top_;
  Journal journal_;
  std::string tracer_name_;
  std::optional<Sweeper> sweeper_;
  std::optional<Folder> tracer_;  // locked
  std::string instance_;          // its path, if it is an instance
};

}  // namespace phost::ftrace
