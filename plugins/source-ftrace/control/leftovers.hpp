// Undoing what a run has done to ftrace, by that run or after it was killed.
#pragma once

#include <sys/types.h>

#include "control/folder.hpp"
#include "control/settings.hpp"

namespace phost::ftrace {

// Starts the name of each private instance. A run holds the lock of its instance's folder.
inline constexpr std::string_view instance_prefix = "phost-";

// The values that the top folder's controls had before a run changed them, kept in a file. Only
// the holder of that folder's lock may use it.
class Journal {
 public:
  explicit Journal(const phost_host& host);

  // Before the first change. `earlier` is in the order of the changes.
  void save(const std::string& tracer, const std::vector<Setting>& earlier) const;
  // Puts the values back, if any are saved, and forgets them. Throws, and keeps them, if someone
  // else has taken the tracer over.
  void restore(const Folder& top) const;

 private:
  std::string path_;
};

// Removes the instances and undoes the changes of runs that have ended. The caller holds the lock
// of the folder "instances", which every run holds while it sets itself up.
void clear_leftovers(const Folder& top, const Journal& journal);

// A process that clears the leftovers if phost is killed, since a function tracer that stays on
// slows the whole machine down. Construct it before taking any lock, which it would share.
class Sweeper {
 public:
  Sweeper(const Folder& top, const Journal& journal);
  Sweeper(const Sweeper&) = delete;
  Sweeper& operator=(const Sweeper&) = delete;
  ~Sweeper();

  // Lets it do its work when phost ends in order, too.
  void leave_behind() { pid_ = -1; }

 private:
  pid_t pid_;
};

}  // namespace phost::ftrace
