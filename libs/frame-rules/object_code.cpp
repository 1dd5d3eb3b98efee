#include "object_code.hpp"

#include <algorithm>
#include <phost/cxx/plugin.hpp>

namespace phost::unwind {
namespace {

Rule ask(void (*question)(const phost_code_site*, phost_frame_rule*), const phost_code_site& site,
         Rule::Origin origin) {
  auto answer = sized<phost_frame_rule>();
  if (question != nullptr) {
    question(&site, &answer);
  }
  return rule_from(answer, origin);
}

}  // namespace

struct ObjectCode::Site : phost_code_site {
  ObjectCode* owner;
};

ObjectCode::ObjectCode(const elf::Locator& locator, const phost_object& object,
                       const phost_abi& abi)
    : locator_(locator), object_(object), abi_(abi), file_(locator.open(object, abi.word_size)) {
  if (file_ &&
      (file_->header().e_machine != abi.elf_machine || file_->word_size() != abi.word_size ||
       file_->big_endian() != (abi.big_endian != 0))) {
    file_.reset();
  }
  if (file_) {
    eh_frame_.emplace(*file_, Rule::eh_frame);
    go_tables_ = abi.frames->link_register == 0 ? elf::GoTables::find(*file_) : std::nullopt;
  }
}

Rule ObjectCode::rule_at(uint64_t offset, bool is_return) {
  const phost_frame_model& model = *abi_.frames;
  // A call can be its function's last instruction.
  const std::optional<uint64_t> address =
      file_ ? file_->address_of(offset - (is_return ? 1 : 0)) : std::nullopt;
  if (!address) {
    Rule rule = infer_at(offset, is_return);
    return rule.is_known() ? rule : Rule{.origin = Rule::no_object};
  }
  Rule rule = eh_frame_->rule_at(*address, abi_);
  Site site = site_at(offset, is_return);
  site.flags |= rule.is_known() ? PHOST_SITE_EH_FRAME : 0;
  if (Rule landmark = ask(model.recognize, site, Rule::landmark);
      landmark.origin != Rule::nowhere) {
    rule = std::move(landmark);
  }
  if (rule.origin == Rule::nowhere) {
    rule = go_rule(*address);
  }
  if (rule.origin == Rule::nowhere) {
    rule = debug_frame_rule(*address);
  }
  const bool after_call =
      !is_return || model.follows_call == nullptr || model.follows_call(&site) != 0;
  // Data on the stack that merely points into code is not worth the cost of inference.
  if (rule.origin == Rule::nowhere && after_call) {
    rule = infer_at(offset, is_return);
  }
  rule.after_call = after_call && !rule.signal;
  return rule;
}

Rule ObjectCode::infer_at(uint64_t offset, bool is_return) {
  return ask(abi_.frames->infer, site_at(offset, is_return), Rule::inferred);
}

bool ObjectCode::is_new_thread(uint64_t offset, const phost_registers& registers) {
  const Site site = site_at(offset, false);
  return abi_.frames->is_new_thread != nullptr &&
         abi_.frames->is_new_thread(&site, &registers) != 0;
}

// Go's linker makes .debug_frame from this table, which is quicker to search and is never stripped.
Rule ObjectCode::go_rule(uint64_t address) const {
  constexpr uint32_t largest_frame = 1 << 30;
  const std::optional<uint32_t> size =
      go_tables_ ? go_tables_->frame_size_at(address) : std::nullopt;
  if (!size || *size > largest_frame) {
    return {};
  }
  return rule_from({.kind = PHOST_RULE_CALLED,
                    .cfa_register = abi_.stack_pointer,
                    .cfa_offset = static_cast<int32_t>(*size + abi_.word_size),
                    .pc = -abi_.word_size,
                    .kept = abi_.frames->callee_saved},
                   Rule::debug_frame);
}

Rule ObjectCode::debug_frame_rule(uint64_t address) {
  if (!debug_frame_ && !debug_frame_.emplace(*file_, Rule::debug_frame)) {
    debug_file_ = locator_.open_debug(object_, *file_);
    if (debug_file_) {
      debug_frame_.emplace(*debug_file_, Rule::debug_frame);
    }
  }
  return debug_frame_->rule_at(address, abi_);
}

ObjectCode::Site ObjectCode::site_at(uint64_t offset, bool is_return) {
  Site site{sized<phost_code_site>(), this};
  site.flags = (is_return ? PHOST_SITE_RETURN : 0) |
               (object_.kind == PHOST_OBJECT_VDSO ? PHOST_SITE_VDSO : 0);
  site.position = offset;
  site.entry = PHOST_NO_POSITION;
  if (file_ && file_->header().e_entry != 0) {
    site.entry = file_->offset_of(file_->header().e_entry).value_or(PHOST_NO_POSITION);
  }
  site.read = [](const phost_code_site* self, uint64_t position, uint8_t* buffer, uint32_t length) {
    return static_cast<const Site*>(self)->owner->read(position, {buffer, length});
  };
  return site;
}

uint32_t ObjectCode::read(uint64_t offset, std::span<uint8_t> buffer) {
  constexpr uint64_t block_size = sizeof(Block::bytes);
  uint32_t copied = 0;
  while (file_ && copied < buffer.size() && offset < file_->size()) {
    Block& block = blocks_[offset / block_size % blocks_.size()];
    const uint64_t start = offset - offset % block_size;
    const uint64_t length = std::min(block_size, file_->size() - start);
    if (block.start != start) {
      block.start = UINT64_MAX;
      if (!file_->read(start, {block.bytes.data(), length})) {
        break;
      }
      block.start = start;
    }
    const uint64_t count = std::min<uint64_t>(buffer.size() - copied, start + length - offset);
    std::copy_n(&block.bytes[offset - start], count, &buffer[copied]);
    copied += count;
    offset += count;
  }
  return copied;
}

}  // namespace phost::unwind
