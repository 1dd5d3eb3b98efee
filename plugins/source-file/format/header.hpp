// Everything in a recording but its records.
#pragma once

#include <linux/perf_event.h>
#include <phost/arch.h>
#include <phost/object.h>

#include <deque>
#include <map>
#include <phost/cxx/reader.hpp>
#include <string>
#include <vector>

#include "elf-object/running_kernel.hpp"
#include "layout.hpp"

namespace phost::file {

constexpr std::string_view kernel_name = elf::kernel_path;
constexpr std::string_view compat_vdso_name = "[vdso32]";
constexpr uint16_t kernel_mode = PERF_RECORD_MISC_KERNEL;
constexpr uint16_t user_mode = PERF_RECORD_MISC_USER;

struct EventEntry {
  perf_event_attr attr;  // in the host's byte order, and cut or padded to the host's size
  std::string stored;    // the attr as the file has it
  std::vector<uint64_t> ids;
  std::string name;  // empty if the file gives none
};

struct BuildIdEntry {
  std::string path;
  phost_build_id id;
  uint16_t cpu_mode;  // PERF_RECORD_MISC_USER or the like
};

struct Header {
  Encoding encoding;
  bool piped = false;
  std::deque<EventEntry> events;
  std::map<uint32_t, std::string> features;  // but for the build-ids
  std::vector<BuildIdEntry> build_ids;

  // Empty if the feature is absent.
  [[nodiscard]] Reader feature(uint32_t id) const;
  [[nodiscard]] std::string_view feature_text(uint32_t id) const;
};

inline std::string_view read_counted(Reader& reader) { return reader.padded_text(reader.u32()); }

// Reverses the bytes of consecutive fields, whose widths are digits. Fields past the end are left.
void swap_fields(std::span<uint8_t> bytes, std::string_view widths);

perf_event_attr read_attr(Bytes stored, Encoding encoding);

// A PERF_RECORD_HEADER_BUILD_ID, which is also what the feature holds a run of.
BuildIdEntry read_build_id(Reader record);
std::string build_id_record(const BuildIdEntry& entry);

// The path under which the build-id of a mapping is listed. `abi` is the kernel's, or null.
std::string_view build_id_name(std::string_view path, uint64_t start, const phost_abi* abi);

// Between the events' names and the feature that holds them.
void read_event_names(Header& header);
std::string event_descriptions(const Header& header);

// For each event, the index of its group's leader, or -1.
std::vector<int32_t> read_leaders(const Header& header);

// How many branches the recording processor could hold, or 0.
uint32_t read_branch_capacity(const Header& header);

}  // namespace phost::file
