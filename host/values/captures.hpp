// The memory and descriptors that a source captured for one call.
#pragma once

#include <phost/capture.h>

#include <phost/cxx/reader.hpp>
#include <vector>

namespace phost {

inline Bytes content_of(const phost_capture& capture) {
  return {reinterpret_cast<const uint8_t*>(&capture + 1), capture.length};
}

// The kernel marks the path of an open file that has been unlinked.
inline std::string_view without_deleted_mark(std::string_view path) {
  constexpr std::string_view mark = " (deleted)";
  return path.ends_with(mark) ? path.substr(0, path.size() - mark.size()) : path;
}

class Captures {
 public:
  void clear() {
    captures_.clear();
    copies_.clear();
  }
  // Borrows a run of captures until `clear`. The bytes may come from a hostile recording: the run
  // ends at the first capture that does not fit.
  void add(Bytes run) {
    if (!run.empty()) {
      index(run);
    }
  }

  // The longest, since several rules can copy from one address. Null if there is none.
  [[nodiscard]] const phost_capture* find(uint32_t when, uint32_t kind, uint64_t address) const;
  // What a descriptor referred to, preferably at `when`; or null.
  [[nodiscard]] const phost_capture* descriptor(int32_t number, uint32_t when) const;

 private:
  void index(Bytes run);

  std::vector<const phost_capture*> captures_;
  std::vector<std::vector<uint64_t>> copies_;  // of runs that were not aligned
};

}  // namespace phost
