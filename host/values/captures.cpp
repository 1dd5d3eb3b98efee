#include "values/captures.hpp"

namespace phost {

void Captures::index(Bytes run) {
  if (reinterpret_cast<uintptr_t>(run.data()) % alignof(phost_capture) != 0) {
    auto& copy = copies_.emplace_back(run.size() / 8 + 1);
    std::memcpy(copy.data(), run.data(), run.size());
    run = {reinterpret_cast<const uint8_t*>(copy.data()), run.size()};
  }
  for (size_t at = 0; at + sizeof(phost_capture) <= run.size();) {
    const auto* capture = reinterpret_cast<const phost_capture*>(run.data() + at);
    at += sizeof(phost_capture);
    if (capture->length > PHOST_MAX_CAPTURE || capture->length > run.size() - at) {
      return;
    }
    if (capture->kind != PHOST_CAPTURE_SOCKET || capture->length >= sizeof(phost_socket)) {
      captures_.push_back(capture);
    }
    at += padded(capture->length);
  }
}

const phost_capture* Captures::find(uint32_t when, uint32_t kind, uint64_t address) const {
  const phost_capture* longest = nullptr;
  for (const phost_capture* capture : captures_) {
    if (capture->address == address && capture->when == when && capture->kind == kind &&
        (longest == nullptr || capture->length >= longest->length)) {
      longest = capture;
    }
  }
  return longest;
}

const phost_capture* Captures::descriptor(int32_t number, uint32_t when) const {
  const phost_capture* other = nullptr;
  for (const phost_capture* capture : captures_) {
    if (static_cast<int32_t>(capture->address) == number &&
        (capture->kind == PHOST_CAPTURE_DESCRIPTOR || capture->kind == PHOST_CAPTURE_SOCKET)) {
      if (capture->when == when) {
        return capture;
      }
      other = capture;
    }
  }
  return other;
}

}  // namespace phost
