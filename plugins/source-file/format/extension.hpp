// What phost adds to perf.data, in places that perf passes over. See docs/file-format.md.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>

namespace phost::file::extension {

constexpr uint32_t version = 1;

// Follows the file's header, ahead of copies of the features that a cut file would lack.
constexpr uint64_t preamble_magic = 0x45525054534f4850;  // "PHOSTPRE" when little-endian

// What the samples of an event stand for.
enum class Role : uint8_t { plain = 0, probe = 1, syscall_entry = 2, syscall_exit = 3 };

// An event whose samples end with a trailer is marked in sig_data, which means nothing without
// sigtrap. There the mark survives pipes, cuts and `perf inject`.
constexpr uint64_t tag = 0x70686f73;
// Above the 48 bits of a file's fingerprint.
constexpr uint64_t fingerprint_tag = 0x7066;
constexpr uint64_t mark(Role role) { return tag << 32 | version << 8 | static_cast<uint8_t>(role); }
inline bool is_marked(const perf_event_attr& attr) {
  return attr.sigtrap == 0 && attr.sig_data >> 32 == tag;
}
inline uint32_t version_of(const perf_event_attr& attr) { return attr.sig_data >> 8 & 0xffff; }
inline Role role_of(const perf_event_attr& attr) { return static_cast<Role>(attr.sig_data & 0xff); }

// A trailer is: u8 stack end, u8 flags, u16 zero, u32 audit arch or 0, and then parts.
constexpr uint8_t spilled = 1;    // its parts are in the carriers before it
constexpr uint8_t stackless = 2;  // its chain only repeats its ip

// A part is: u32 kind, u32 length, and its bytes padded to 8. Unknown kinds are passed over.
enum class Part : uint32_t {
  frame_flags = 1,
  user_chain = 2,  // the whole of one that is too long for the record
  payload = 3,
  entry_tid = 4,
  memory = 5,  // u64 address, then the bytes
  replaced_returns = 6,
  detail = 7,
  comm = 8,
  below_copy = 9,  // stack bytes that adjoin the sample's own copy
  above_copy = 10,
};

// perf refuses records of unknown types, so other events travel in a PERF_RECORD_UNTHROTTLE whose
// stream id is `tag << 32 | kind`. A trailer follows. Kind 0 holds a u64 length and that many
// spilled bytes instead.
constexpr uint32_t carrier = PERF_RECORD_UNTHROTTLE;
constexpr uint32_t spill_kind = 0;

}  // namespace phost::file::extension
