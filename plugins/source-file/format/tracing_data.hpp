// The block that holds a recording's tracepoint formats.
#pragma once

#include <phost/cxx/reader.hpp>
#include <string>
#include <vector>

namespace phost::file {

struct TracepointText {
  std::string system;
  std::string format;
};

struct TracingData {
  Encoding encoding;  // of the payloads
  std::vector<TracepointText> tracepoints;
  bool whole = true;  // false if it is damaged, and so holds only the first formats
};

TracingData read_tracing_data(Bytes bytes);
std::string write_tracing_data(const TracingData& data);

// The rest of the line that starts with `key`, such as "ID: ", in a format.
std::string_view format_line(std::string_view format, std::string_view key);

}  // namespace phost::file
