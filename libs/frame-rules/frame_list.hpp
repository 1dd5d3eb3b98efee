// The frames of one job, as they are found.
#pragma once

#include <phost/unwinder.h>

#include <phost/cxx/address_space.hpp>

#include "rule_cache.hpp"

namespace phost::unwind {

// An address, and what is known of the code there.
struct Place {
  [[nodiscard]] uint64_t offset() const { return address - mapping->start + mapping->offset; }
  // Whether a function could really return here.
  [[nodiscard]] bool is_plausible() const {
    return mapping != nullptr && (rule->after_call || rule->signal || rule->outermost);
  }

  uint64_t address;
  bool is_return;
  const phost_mapping* mapping;  // or null
  ObjectRules* object;           // or null
  const Rule* rule;
};

class FrameList {
 public:
  FrameList(AbiRules& rules, phost_unwind_job& job) : rules_(rules), job_(job) { job.count = 0; }

  Place locate(uint64_t address, bool is_return) {
    const uint64_t instruction = address - (is_return ? 1 : 0);
    if (mapping_ == nullptr || instruction < mapping_->start || instruction >= mapping_->end) {
      mapping_ = find_mapping(*job_.space, instruction);
      object_ = mapping_ != nullptr ? rules_.of(*mapping_->object) : nullptr;
    }
    Place place{address, is_return, mapping_, object_, &rules_.unknown()};
    if (object_ != nullptr) {
      place.rule = &object_->rule_at(place.offset(), is_return);
    }
    return place;
  }

  // For a word from the stack, which may be signed, or the trampoline of a return probe.
  Place locate_return(uint64_t word) {
    const Place place = locate(word & job_.abi->frames->address_mask, true);
    return is_trampoline(place.address) ? behind_trampoline(place.address) : place;
  }

  // The list must not be full.
  void add(const Place& place, uint32_t flags = 0) {
    // No call precedes a trampoline, so the byte before it belongs to some other function.
    if (place.is_return && place.rule->after_call) {
      flags |= PHOST_FRAME_RETURN;
    }
    job_.frames[job_.count++] = frame_in(place.mapping, place.address, flags);
  }

  [[nodiscard]] bool is_full() const { return job_.count == job_.capacity; }
  [[nodiscard]] const phost_unwind_job& job() const { return job_; }
  [[nodiscard]] const Rule& record() const { return rules_.record(); }

 private:
  [[nodiscard]] bool is_trampoline(uint64_t address) const;
  Place behind_trampoline(uint64_t address);

  AbiRules& rules_;
  phost_unwind_job& job_;
  const phost_mapping* mapping_ = nullptr;  // the last one found
  ObjectRules* object_ = nullptr;
  uint32_t replaced_returns_ = 0;  // how many have been used
};

}  // namespace phost::unwind
