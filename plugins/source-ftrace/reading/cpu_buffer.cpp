#include "reading/cpu_buffer.hpp"

#include <fmt/core.h>

#include "procfs/kernel_file.hpp"

extern "C" {
#include <kbuffer.h>
}

namespace phost::ftrace {

CpuBuffer::CpuBuffer(const Folder& tracer, int32_t cpu, size_t page_bytes)
    : tracer_(&tracer),
      cpu_(cpu),
      pipe_(tracer.open(fmt::format("per_cpu/cpu{}/trace_pipe_raw", cpu), O_RDONLY | O_NONBLOCK)),
      page_(page_bytes),
      parser_(kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST, KBUFFER_ENDIAN_SAME_AS_HOST),
              kbuffer_free) {
  if (!parser_) {
    throw std::bad_alloc();
  }
}

Bytes CpuBuffer::record() const {
  return {static_cast<const uint8_t*>(record_),
          static_cast<size_t>(kbuffer_event_size(parser_.get()))};
}

void CpuBuffer::advance() { record_ = kbuffer_next_event(parser_.get(), &time_ns_); }

bool CpuBuffer::load_page() {
  while (record_ == nullptr) {
    const ssize_t length = TEMP_FAILURE_RETRY(::read(pipe_.get(), page_.data(), page_.size()));
    // A processor that has never been online has no buffer.
    if (length == 0 || (length < 0 && (errno == EAGAIN || errno == ENODEV))) {
      return false;
    }
    if (length < 0) {
      throw os_error("cannot read the trace buffer");
    }
    kbuffer_load_subbuffer(parser_.get(), page_.data());
    if (kbuffer_start_of_data(parser_.get()) + kbuffer_subbuffer_size(parser_.get()) > length) {
      throw Error(PHOST_FAILED, "a page of the trace buffer is shorter than it claims");
    }
    gap_ = gap_ || kbuffer_missed_events(parser_.get()) != 0;
    record_ = kbuffer_read_event(parser_.get(), &time_ns_);
  }
  return true;
}

std::string CpuBuffer::statistics() const {
  return tracer_->read(fmt::format("per_cpu/cpu{}/stats", cpu_));
}

// "now ts:    12.345678"
uint64_t CpuBuffer::now_ns() const {
  const std::string text = statistics();
  const size_t start = text.find_first_of("0123456789", text.find("now ts:"));
  if (start == std::string::npos) {
    throw Error(PHOST_UNSUPPORTED, "this kernel's trace buffers do not tell the time",
                "use a newer phost");
  }
  std::string_view rest = std::string_view(text).substr(start);
  const auto seconds = procfs::leading_number<uint64_t>(procfs::take_until(rest, '.'));
  return seconds * 1'000'000'000 + procfs::leading_number<uint64_t>(rest) * 1000;
}

// A page has the count only if there was room for it, but the statistics always do.
uint64_t CpuBuffer::take_dropped() {
  const std::string text = statistics();
  uint64_t total = 0;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = procfs::take_until(rest, '\n');
    const std::string_view name = procfs::take_until(line, ':');
    if (name == "overrun" || name == "commit overrun" || name == "dropped events") {
      procfs::take_until(line, ' ');
      total += procfs::leading_number<uint64_t>(line);
    }
  }
  return total - std::min(total, std::exchange(dropped_, total));
}

}  // namespace phost::ftrace
