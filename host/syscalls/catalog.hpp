// The syscalls of each ABI, with the decoders of every plugin merged.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "syscalls/variants.hpp"

namespace phost {

struct DecodeOptions {
  uint32_t string_limit = 32;
  bool unabbreviated = false;
};

struct Syscall {
  std::string_view name;  // empty for a number that the ABI does not name
  uint32_t traits = 0;    // PHOST_CLASS_* and PHOST_NEVER_RETURNS
  std::vector<Variant> variants;

  [[nodiscard]] const Variant& variant_for(const uint64_t* arguments) const {
    const Variant* variant = variants.data();
    while (!variant->applies(arguments)) {
      ++variant;
    }
    return *variant;
  }
};

// One ABI's syscalls. Constant once made.
class Catalog {
 public:
  // Throws if a decoder plugin fails or breaks its contract.
  Catalog(const phost_host& host, const phost_abi& abi, DecodeOptions options);

  [[nodiscard]] const phost_abi& abi() const { return abi_; }
  // One more than the highest number that has a name.
  [[nodiscard]] uint32_t count() const { return static_cast<uint32_t>(syscalls_.size()); }
  // Any number will do.
  [[nodiscard]] const Syscall& syscall(uint32_t number) const {
    return number < syscalls_.size() ? syscalls_[number] : unnamed_;
  }
  // "syscall_N" for a number without a name.
  [[nodiscard]] std::string name_of(uint32_t number) const;
  [[nodiscard]] std::optional<uint32_t> number_of(std::string_view name) const;
  // The name of the implementation that gave a decoder.
  [[nodiscard]] std::string_view provider_of(const phost_decoder& decoder) const;

 private:
  using Decoders = std::vector<const phost_decoder*>;
  void collect(const phost_decoder_set& set, std::vector<Decoders>& by_number) const;

  const phost_abi& abi_;
  phost_decoder_options options_;
  std::vector<std::unique_ptr<void, void (*)(void*)>> instances_;
  std::vector<std::pair<std::string_view, phost_decoder_set>> sets_;
  std::vector<Syscall> syscalls_;
  Syscall unnamed_;
  std::unordered_map<std::string_view, uint32_t> numbers_;
};

// Makes an ABI's catalog when it is first asked for. For one thread at a time.
class Catalogs {
 public:
  explicit Catalogs(const phost_host& host, DecodeOptions options = {})
      : host_(host), options_(options) {}

  const Catalog& of(const phost_abi& abi) {
    return last_ != nullptr && &last_->abi() == &abi ? *last_ : find(abi);
  }
  [[nodiscard]] const phost_host& host() const { return host_; }

 private:
  const Catalog& find(const phost_abi& abi);

  const phost_host& host_;
  DecodeOptions options_;
  std::deque<Catalog> catalogs_;
  const Catalog* last_ = nullptr;
};

}  // namespace phost
