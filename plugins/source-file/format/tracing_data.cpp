#include "tracing_data.hpp"

#include <unistd.h>

#include <map>

#include "byte_writer.hpp"
#include "procfs/kernel_file.hpp"

namespace phost::file {
namespace {

constexpr std::string_view magic = "\x17\x08\x44tracing";

std::string_view read_terminated(Reader& reader) {
  const std::string_view text = Reader(reader).padded_text(reader.remaining());
  reader.skip(text.size() + 1);
  return text;
}

void read_system(Reader& reader, std::string_view system, TracingData& data) {
  constexpr size_t max_name = 255;
  for (uint32_t count = reader.u32(); count > 0 && reader.ok(); --count) {
    const Bytes format = reader.take(reader.u64());
    if (!format.empty() && data.tracepoints.size() < limit::events) {
      data.tracepoints.push_back(
          {std::string(system.substr(0, max_name)), std::string(as_text(format))});
    }
  }
}

void write_sized(ByteWriter& out, std::string_view text) {
  out.u64(text.size());
  out.append(text);
}

}  // namespace

TracingData read_tracing_data(Bytes bytes) {
  TracingData data;
  Reader start(bytes);
  if (as_text(start.take(magic.size())) != magic) {
    data.whole = bytes.empty();
    return data;
  }
  read_terminated(start);  // the version
  data.encoding.big_endian = start.u8() != 0;
  data.encoding.word_size = start.u8() == 4 ? 4 : 8;

  Reader reader(start.rest(), data.encoding);
  reader.skip(4);  // the page size
  for (int ring_layout = 0; ring_layout < 2; ++ring_layout) {
    read_terminated(reader);
    reader.skip(reader.u64());
  }
  read_system(reader, "ftrace", data);
  for (uint32_t count = reader.u32(); count > 0 && reader.ok(); --count) {
    const std::string_view system = read_terminated(reader);
    read_system(reader, system, data);
  }
  data.whole = reader.ok();
  return data;
}

std::string write_tracing_data(const TracingData& data) {
  std::map<std::string_view, std::vector<std::string_view>> systems;
  for (const TracepointText& tracepoint : data.tracepoints) {
    systems[tracepoint.system].push_back(tracepoint.format);
  }

  ByteWriter out;
  out.append(magic);
  out.terminated("0.6");
  out.u8(data.encoding.big_endian ? 1 : 0);
  out.u8(data.encoding.word_size);
  out.u32(sysconf(_SC_PAGESIZE));
  // No ftrace page is stored, but perf takes the size of a long from this description of one.
  const std::string word = std::to_string(data.encoding.word_size);
  out.terminated("header_page");
  write_sized(out,
              "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
              "\tfield: local_t commit;\toffset:8;\tsize:" +
                  word +
                  ";\tsigned:1;\n"
                  "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n");
  out.terminated("header_event");
  write_sized(out, "");
  out.u32(0);  // ftrace's own events go with the other systems
  out.u32(systems.size());
  for (const auto& [system, formats] : systems) {
    out.terminated(system);
    out.u32(formats.size());
    for (const std::string_view format : formats) {
      write_sized(out, format);
    }
  }
  out.u32(0);  // kallsyms
  out.u32(0);  // printk formats
  out.u64(0);  // saved command lines
  return out.bytes();
}

std::string_view format_line(std::string_view format, std::string_view key) {
  while (!format.empty()) {
    if (const std::string_view line = procfs::take_until(format, '\n'); line.starts_with(key)) {
      return line.substr(key.size());
    }
  }
  return {};
}

}  // namespace phost::file
