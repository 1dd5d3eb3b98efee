#include "capturer.hpp"

#include <algorithm>
#include <climits>
#include <phost/cxx/source.hpp>
#include <procfs/kernel_file.hpp>

namespace phost::tracing {
namespace {

// Past a capture's space there is always room for a terminator or for padding.
constexpr size_t slack = 8;

}  // namespace

size_t Capturer::capture(Tracee& tracee, const Syscall& call, std::optional<int64_t> result,
                         uint8_t* payload) {
  tracee_ = &tracee;
  call_ = &call;
  result_ = result.value_or(0);
  payload_ = payload;
  used_ = 0;
  const bool failed = error_of(result_) != 0;
  std::array<size_t, PHOST_MAX_CAPTURE_RULES + 1> starts{};
  for (uint32_t i = 0; i < call.plan->rule_count; ++i) {
    const phost_capture_rule& rule = call.plan->rules[i];
    if ((rule.when != PHOST_AT_ENTRY) != result.has_value() ||
        (rule.when == PHOST_AT_EXIT && failed)) {
      // Not now.
    } else if (rule.address.from == PHOST_FROM_FIELD || rule.length.from == PHOST_FROM_FIELD) {
      apply_to_elements(rule, starts[rule.parent], starts[rule.parent + 1]);
    } else {
      apply(rule, {});
    }
    starts[i + 1] = used_;
  }
  return used_;
}

void Capturer::apply_to_elements(const phost_capture_rule& rule, size_t start, size_t end) {
  while (start < end) {
    const auto* parent = reinterpret_cast<const phost_capture*>(payload_ + start);
    const Bytes elements(reinterpret_cast<const uint8_t*>(parent + 1), parent->length);
    const size_t stride = rule.stride != 0 ? rule.stride : elements.size();
    const size_t most = rule.max_elements != 0 ? rule.max_elements : SIZE_MAX;
    for (size_t i = 0; i < most && i * stride < elements.size(); ++i) {
      apply(rule, elements.subspan(i * stride));
    }
    start += sizeof(phost_capture) + padded(elements.size());
  }
}

std::optional<uint64_t> Capturer::value_of(phost_operand operand, Bytes element) const {
  const size_t width = operand.width != 0 ? operand.width : 8;
  uint64_t value = operand.value;
  if (operand.from == PHOST_FROM_ARGUMENT) {
    value = call_->entry.arguments[operand.value];
  } else if (operand.from == PHOST_FROM_RESULT) {
    value = static_cast<uint64_t>(result_);
  } else if (operand.from == PHOST_FROM_FIELD) {
    Reader field = Reader(element).at(operand.value);
    value = field.number(width);
    if (!field.ok()) {
      return std::nullopt;
    }
  }
  return value & (UINT64_MAX >> (64 - 8 * width));
}

void Capturer::apply(const phost_capture_rule& rule, Bytes element) {
  const std::optional<uint64_t> address = value_of(rule.address, element);
  const size_t start = used_ + sizeof(phost_capture);
  if (!address || start + slack >= PHOST_MAX_CAPTURE_TOTAL ||
      (*address == 0 && rule.kind != PHOST_CAPTURE_DESCRIPTOR)) {
    return;
  }
  const std::span<uint8_t> unused(payload_ + start, PHOST_MAX_CAPTURE_TOTAL - start - slack);
  const std::span<uint8_t> space = unused.first(std::min<size_t>(rule.cap, unused.size()));
  phost_capture header{.address = *address,
                       .when = rule.when == PHOST_AT_ENTRY ? rule.when : uint8_t{PHOST_AT_EXIT},
                       .kind = rule.kind};
  bool captured = false;
  if (rule.kind == PHOST_CAPTURE_DESCRIPTOR) {
    captured = describe_descriptor(header, unused);
  } else if (rule.kind != PHOST_CAPTURE_BYTES) {
    const size_t unit = rule.kind == PHOST_CAPTURE_STRING ? 1 : call_->abi->word_size;
    captured = copy_terminated(header, space, unit);
  } else if (const std::optional<uint64_t> length = value_of(rule.length, element)) {
    const uint64_t scale = std::max<uint64_t>(rule.scale, 1);
    captured =
        copy_bytes(header, space, std::min<uint64_t>(*length, UINT32_MAX) * scale + rule.extra);
  }
  if (captured) {
    std::memcpy(payload_ + used_, &header, sizeof header);
    std::memset(payload_ + start + header.length, 0, slack);
    used_ = start + padded(header.length);
  }
}

bool Capturer::copy_bytes(phost_capture& header, std::span<uint8_t> space, uint64_t wanted) const {
  space = space.first(std::min<uint64_t>(wanted, space.size()));
  header.length = space.empty() ? 0 : tracee_->read_memory(header.address, space);
  header.flags = header.length < wanted ? PHOST_CAPTURE_CUT : 0;
  return header.length != 0;
}

// Reads units up to one that is all zero. It goes a page at a time, so as not to fault in pages
// that the program never named.
bool Capturer::copy_terminated(phost_capture& header, std::span<uint8_t> space, size_t unit) const {
  constexpr size_t page = 4096;
  const size_t limit = space.size() - space.size() % unit;
  const size_t wanted = limit + unit;  // one more tells a value that fits from one that is cut
  size_t have = 0;
  size_t scanned = 0;
  for (size_t got = 1; got != 0 && have < wanted;) {
    const uint64_t from = header.address + have;
    got = tracee_->read_memory(from,
                               {space.data() + have, std::min(wanted - have, page - from % page)});
    for (have += got; scanned + unit <= have; scanned += unit) {
      if (std::all_of(space.data() + scanned, space.data() + scanned + unit,
                      [](uint8_t byte) { return byte == 0; })) {
        header.length = scanned;
        return true;
      }
    }
  }
  header.length = std::min(scanned, limit);
  header.flags = PHOST_CAPTURE_CUT;
  return scanned != 0;
}

bool Capturer::describe_descriptor(phost_capture& header, std::span<uint8_t> space) {
  constexpr std::string_view socket_prefix = "socket:[";
  header.address = static_cast<uint32_t>(header.address);
  const auto fd = static_cast<int32_t>(header.address);
  header.length = fd >= 0 ? tracee_->read_descriptor_link(fd, space) : 0;
  if (header.length == 0 || header.length == space.size()) {
    return false;
  }
  const std::string_view link = as_text(space.first(header.length));
  if (!link.starts_with(socket_prefix)) {
    return true;
  }
  const auto inode = procfs::leading_number<uint64_t>(link.substr(socket_prefix.size()));
  const std::optional<Socket> socket = sockets_.describe(*tracee_, fd, inode);
  if (socket && sizeof(phost_socket) + socket->name.size() <= space.size()) {
    std::memcpy(space.data(), &socket->endpoints, sizeof(phost_socket));
    std::ranges::copy(socket->name, space.data() + sizeof(phost_socket));
    header.kind = PHOST_CAPTURE_SOCKET;
    header.length = sizeof(phost_socket) + socket->name.size();
  }
  return true;
}

}  // namespace phost::tracing
