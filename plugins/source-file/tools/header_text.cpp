#include "header_text.hpp"

#include <fmt/core.h>

#include <ctime>

#include "procfs/kernel_file.hpp"

namespace phost::file {
namespace {

// The names of bits, from the lowest up, as <linux/perf_event.h> has them.
constexpr std::string_view sample_bits =
    "IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER STACK_USER "
    "WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP DATA_PAGE_SIZE "
    "CODE_PAGE_SIZE WEIGHT_STRUCT";
constexpr std::string_view read_bits = "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST";
constexpr std::string_view branch_bits =
    "USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK IND_JUMP "
    "CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS";
// precise_ip takes two bits.
constexpr std::string_view flag_bits =
    "disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap "
    "comm freq inherit_stat enable_on_exec task watermark precise_ip mmap_data sample_id_all "
    "exclude_host exclude_guest exclude_callchain_kernel exclude_callchain_user mmap2 comm_exec "
    "use_clockid context_switch write_backward namespaces ksymbol bpf_event aux_output cgroup "
    "text_poke build_id inherit_thread remove_on_exec sigtrap defer_callchain defer_output";

void join(std::string& list, std::string_view separator, std::string_view item) {
  list.append(list.empty() ? "" : separator).append(item);
}

std::string bit_names(uint64_t bits, std::string_view names) {
  std::string text;
  for (uint64_t bit = 1; !names.empty(); bit <<= 1) {
    if (const std::string_view name = procfs::take_until(names, ' '); (bits & bit) != 0) {
      join(text, "|", name);
      bits &= ~bit;
    }
  }
  if (bits != 0) {
    join(text, "|", fmt::format("{:#x}", bits));
  }
  return text;
}

std::string seconds(uint64_t ns) {
  return fmt::format("{}.{:06}", ns / 1'000'000'000, ns % 1'000'000'000 / 1000);
}

// `each` gives the text of one element of a feature that starts with their count.
template <class Each>
std::string list_of(Reader reader, std::string_view separator, Each each) {
  std::string text;
  for (uint32_t count = reader.u32(); count > 0 && reader.remaining() > 0; --count) {
    join(text, separator, each(reader));
  }
  return text;
}

std::string capture_date(const Header& header) {
  Reader clock = header.feature(feature::clock_data).at(8);
  const time_t wall = static_cast<time_t>(clock.u64() / 1'000'000'000);
  tm parts{};
  if (!clock.ok() || gmtime_r(&wall, &parts) == nullptr) {
    return "";
  }
  return fmt::format("{}-{:02}-{:02} {:02}:{:02}:{:02} UTC", parts.tm_year + 1900, parts.tm_mon + 1,
                     parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

}  // namespace

std::string attr_text(const perf_event_attr& attr, std::string_view equals) {
  std::string text;
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) {
      join(text, ", ", fmt::format("{}{}{}", name, equals, value));
    }
  };
  const auto decimal = [&](std::string_view name, uint64_t value) {
    add(name, value != 0 ? std::to_string(value) : "");
  };
  const auto hex = [&](std::string_view name, uint64_t value) {
    add(name, value != 0 ? fmt::format("{:#x}", value) : "");
  };

  decimal("type", attr.type);
  decimal("size", attr.size);
  hex("config", attr.config);
  decimal("{ sample_period, sample_freq }", attr.sample_period);
  add("sample_type", bit_names(attr.sample_type, sample_bits));
  add("read_format", bit_names(attr.read_format, read_bits));
  uint64_t flags = 0;
  std::memcpy(&flags, &attr.read_format + 1, sizeof flags);
  int position = 0;
  for (std::string_view names = flag_bits; !names.empty(); ++position) {
    const std::string_view name = procfs::take_until(names, ' ');
    const int shift = Encoding{}.big_endian ? 63 - position : position;
    decimal(name, name == "precise_ip" ? attr.precise_ip : flags >> shift & 1);
    position += name == "precise_ip" ? 1 : 0;
  }
  decimal("{ wakeup_events, wakeup_watermark }", attr.wakeup_events);
  decimal("bp_type", attr.bp_type);
  hex("{ bp_addr, config1 }", attr.config1);
  hex("{ bp_len, config2 }", attr.config2);
  add("branch_sample_type", bit_names(attr.branch_sample_type, branch_bits));
  hex("sample_regs_user", attr.sample_regs_user);
  decimal("sample_stack_user", attr.sample_stack_user);
  decimal("clockid", static_cast<uint32_t>(attr.clockid));
  hex("sample_regs_intr", attr.sample_regs_intr);
  decimal("aux_watermark", attr.aux_watermark);
  decimal("sample_max_stack", attr.sample_max_stack);
  decimal("aux_sample_size", attr.aux_sample_size);
  hex("sig_data", extension::is_marked(attr) ? 0 : attr.sig_data);
  return text;
}

std::vector<std::string> header_lines(Recording& recording) {
  const Header& header = recording.header();
  std::vector<std::string> lines = {"# ========"};
  const auto add = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) {
      lines.push_back(fmt::format("# {} : {}", key, value));
    }
  };

  add("captured on", capture_date(header));
  add("format", fmt::format("{} mode, {}-endian", header.piped ? "pipe" : "file",
                            header.encoding.big_endian ? "big" : "little"));
  if (const perf_event_attr& attr = header.events.front().attr; extension::is_marked(attr)) {
    add("phost format version", std::to_string(extension::version_of(attr)));
  }
  add("hostname", header.feature_text(feature::hostname));
  add("os release", header.feature_text(feature::os_release));
  add("perf version", header.feature_text(feature::version));
  add("arch", header.feature_text(feature::arch));
  if (const Reader cpus = header.feature(feature::cpu_count); cpus.remaining() > 0) {
    add("nrcpus online", std::to_string(cpus.at(4).u32()));
    add("nrcpus avail", std::to_string(cpus.at(0).u32()));
  }
  add("cpudesc", header.feature_text(feature::cpu_description));
  add("cpuid", header.feature_text(feature::cpu_id));
  if (Reader memory = header.feature(feature::total_memory); memory.remaining() > 0) {
    add("total memory", fmt::format("{} kB", memory.u64()));
  }
  add("cmdline", list_of(header.feature(feature::command_line), " ", read_counted));
  for (size_t i = 0; i < recording.types().size(); ++i) {
    add("event", fmt::format("name = {}, {}", recording.types()[i].name,
                             attr_text(header.events[i].attr, " = ")));
  }
  add("pmu mappings", list_of(header.feature(feature::pmu_mappings), ", ", [](Reader& reader) {
        const uint32_t type = reader.u32();
        return fmt::format("{} = {}", read_counted(reader), type);
      }));
  if (Reader times = header.feature(feature::sample_time); times.at(8).u64() != 0) {
    const uint64_t first = times.u64();
    const uint64_t last = times.u64();
    add("time of first sample", seconds(first));
    add("time of last sample", seconds(last));
    add("sample duration", fmt::format("{:.3f} ms", static_cast<double>(last - first) / 1e6));
  }
  if (const Reader zstd = header.feature(feature::compression); zstd.remaining() > 0) {
    add("compressed", fmt::format("Zstd, level = {}", zstd.at(8).u32()));
  }
  lines.emplace_back("# ========");
  return lines;
}

}  // namespace phost::file
