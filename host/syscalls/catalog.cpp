#include "syscalls/catalog.hpp"

#include <algorithm>
#include <phost/cxx/error.hpp>

namespace phost {
namespace {

constexpr const char* remedy = "correct or remove that plugin; `phost plugins` lists them";

}  // namespace

Catalog::Catalog(const phost_host& host, const phost_abi& abi, DecodeOptions options)
    : abi_(abi),
      options_{.size = sizeof options_,
               .string_limit = options.string_limit,
               .unabbreviated = options.unabbreviated ? 1U : 0U,
               .abi = &abi},
      syscalls_(abi.uapi != nullptr ? abi.uapi->syscall_count : 0),
      unnamed_{.variants = merge({})} {
  for (uint32_t number = 0; number < count(); ++number) {
    if (const char* name = abi.uapi->syscall_names[number]) {
      syscalls_[number].name = name;
      numbers_.emplace(name, number);
    }
  }

  std::vector<Decoders> by_number(count());
  for (uint32_t i = 0; const phost_interface* found = host.enumerate(&host, PHOST_DECODERS_ID, i);
       ++i) {
    const auto& table = *static_cast<const phost_decoders*>(found->table);
    try {
      phost_decoder_set set{};
      check(table.open, &host, &options_, &set);
      if (table.close != nullptr) {
        instances_.emplace_back(set.instance, table.close);
      }
      collect(set, by_number);
      sets_.emplace_back(found->name, set);
    } catch (const Error& failure) {
      throw failure.context(std::string("cannot use the decoders called ") + found->name)
          .with_remedy(failure.remedy().empty() ? remedy : failure.remedy());
    }
  }

  for (uint32_t number = 0; number < count(); ++number) {
    for (const phost_decoder* decoder : by_number[number]) {
      syscalls_[number].traits |= decoder->traits;
    }
    try {
      syscalls_[number].variants = merge(by_number[number]);
    } catch (const Error& failure) {
      throw failure.context("cannot combine the decoders of " + name_of(number))
          .with_remedy("remove a plugin that decodes it; `phost plugins` lists them");
    }
  }
}

void Catalog::collect(const phost_decoder_set& set, std::vector<Decoders>& by_number) const {
  if (set.decoders == nullptr && set.count != 0) {
    throw Error(PHOST_BAD_INPUT, "their set has a count but no array");
  }
  for (const phost_decoder* decoder : std::span(set.decoders, set.count)) {
    if (decoder == nullptr || !PHOST_HAS(phost_decoder, decoder, operation) ||
        decoder->syscall == nullptr) {
      throw Error(PHOST_BAD_INPUT, "one has too small a size or names no syscall");
    }
    const std::optional<uint32_t> number = number_of(decoder->syscall);
    if (!number) {
      continue;
    }
    try {
      validate(*decoder);
    } catch (const Error& failure) {
      throw failure.context("the one for " + name_of(*number) + " is wrong");
    }
    by_number[*number].push_back(decoder);
  }
}

std::string Catalog::name_of(uint32_t number) const {
  const std::string_view name = syscall(number).name;
  return name.empty() ? "syscall_" + std::to_string(number) : std::string(name);
}

std::optional<uint32_t> Catalog::number_of(std::string_view name) const {
  const auto found = numbers_.find(name);
  return found != numbers_.end() ? std::optional(found->second) : std::nullopt;
}

std::string_view Catalog::provider_of(const phost_decoder& decoder) const {
  for (const auto& [name, set] : sets_) {
    if (std::ranges::count(std::span(set.decoders, set.count), &decoder) != 0) {
      return name;
    }
  }
  return {};
}

const Catalog& Catalogs::find(const phost_abi& abi) {
  for (const Catalog& catalog : catalogs_) {
    if (&catalog.abi() == &abi) {
      return *(last_ = &catalog);
    }
  }
  return *(last_ = &catalogs_.emplace_back(host_, abi, options_));
}

}  // namespace phost
