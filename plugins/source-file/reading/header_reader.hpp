// Filling in a Header, from a file's sections or from a pipe's records.
#pragma once

#include <unordered_map>

#include "format/header.hpp"
#include "input.hpp"

namespace phost::file {

// Throws if the events cannot be known or a limit is passed. Lesser damage is noted in the input.
class HeaderReader {
 public:
  // Leaves the input at the first record.
  HeaderReader(Input& input, Header& header);

  // Takes in a record that belongs to the header. False if it is of another kind.
  bool absorb(Bytes record, uint64_t offset);
  // Counts bytes against the limit on the header, before they are read.
  void reserve(uint64_t bytes, uint64_t offset);
  // Notes what the end of the records reveals.
  void check_end();

 private:
  void read_file_header(uint64_t size);
  void read_events(uint64_t entry_size, uint64_t offset, uint64_t size);
  void add_event(Bytes attr, Bytes ids, uint64_t offset);
  bool read_features(const Reader& bitmap, uint64_t table);
  bool read_preamble();
  void add_feature(uint32_t id, std::string bytes);
  std::optional<std::string> read_section(uint64_t offset, uint64_t size);
  void check_limit(uint64_t value, uint64_t most, const char* what, uint64_t offset) const;

  Input& input_;
  Header& header_;
  uint64_t reserved_ = 0;
  std::unordered_map<uint64_t, EventEntry*> events_by_id_;
  uint64_t id_count_ = 0;
  const char* problem_at_end_ = nullptr;
};

}  // namespace phost::file
