// What the kernel's headers say for one ABI: the generated tables that all ABIs share, completed by
// the architecture plugin's own.
#pragma once

#include <phost/arch.h>
#include <phost/emitter.h>

#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace phost::beauty {

// In the generated tables, marks a constant whose value the architecture plugin has.
inline constexpr uint32_t varies = 1;

struct Constant {
  const char* name;
  uint64_t value;
  uint32_t mark;
};

struct NameTable {
  const char* name;
  bool flags;
  bool wide;                          // some value needs more than 32 bits
  const char* unknown;                // as in phost_names
  std::span<const phost_name> names;  // `reserved` holds the mark
};

// In generated/, each sorted by name.
extern const std::span<const Constant> declared_constants;
extern const std::span<const Constant> ioctl_requests;
extern const std::span<const NameTable> name_tables;

class Uapi {
 public:
  explicit Uapi(const phost_abi& abi);

  // Nothing if this ABI lacks it. Throws if the tables were generated without it.
  [[nodiscard]] std::optional<uint64_t> constant(std::string_view name) const;
  [[nodiscard]] static bool declares(std::string_view constant);
  [[nodiscard]] const phost_type_layout* layout(std::string_view tag) const;
  [[nodiscard]] static const NameTable* table(std::string_view name);
  // A table with this ABI's values.
  phost_names names(const NameTable& table);
  // The requests with one code. Drivers chose their codes without asking each other.
  std::span<const Constant> requests(uint32_t code);

 private:
  [[nodiscard]] std::optional<uint64_t> own_constant(std::string_view name) const;

  const phost_uapi& own_;
  std::deque<std::vector<phost_name>> completed_;
  std::vector<Constant> requests_;  // by code; sorted on first use, since many runs need none
};

}  // namespace phost::beauty
