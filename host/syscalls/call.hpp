// One syscall, as the host holds it and as a decoder sees it.
#pragma once

#include <phost/cxx/source.hpp>

#include "syscalls/catalog.hpp"
#include "values/captures.hpp"

namespace phost {

// Borrows all that it points to.
struct Call {
  const phost_abi* abi;
  uint32_t number;
  const uint64_t* arguments;  // all six
  Bytes entry_captures;
  Bytes late_captures;
  Bytes exit_captures;
  std::optional<int64_t> result;  // if it returned
};

// Runs decoders on one call after another.
class DecodedCall : private phost_call {
 public:
  explicit DecodedCall(Catalogs& catalogs) : phost_call{sizeof(phost_call)}, catalogs_(catalogs) {
    captured = [](const phost_call* call, uint32_t when, uint32_t kind, uint64_t address) {
      return static_cast<const DecodedCall*>(call)->captures_.find(when, kind, address);
    };
  }

  void load(const Call& call) {
    abi = call.abi;
    std::memcpy(arguments, call.arguments, sizeof arguments);
    result = call.result.value_or(0);
    flags =
        (call.result ? PHOST_CALL_RETURNED : 0) | (error_of(result) != 0 ? PHOST_CALL_FAILED : 0);
    captures_.clear();
    captures_.add(call.entry_captures);
    captures_.add(call.late_captures);
    captures_.add(call.exit_captures);
    syscall_ = &catalogs_.of(*abi).syscall(call.number);
    variant_ = &syscall_->variant_for(arguments);
  }

  [[nodiscard]] const Syscall& syscall() const { return *syscall_; }
  [[nodiscard]] const Variant& variant() const { return *variant_; }
  [[nodiscard]] const Captures& captures() const { return captures_; }
  [[nodiscard]] bool has_decoded_result() const {
    return flags == PHOST_CALL_RETURNED && variant_->result != nullptr;
  }

  void emit(const Variant::Argument& argument, phost_emitter& out) const {
    argument.decoder->print(argument.decoder, this, argument.index, &out);
  }
  void emit_result(phost_emitter& out) const {
    variant_->result->print(variant_->result, this, PHOST_RESULT, &out);
  }

 private:
  Catalogs& catalogs_;
  Captures captures_;
  const Syscall* syscall_ = nullptr;
  const Variant* variant_ = nullptr;
};

}  // namespace phost
