#include "rule_cache.hpp"

#include <utility>

namespace phost::unwind {

ObjectRules::ObjectRules(const elf::Locator& locator, const phost_object& object,
                         const phost_abi& abi, std::set<Rule>& pool)
    : entries_(mask_ + 1), pool_(pool), code_(locator, object, abi) {}

const Rule& ObjectRules::add(uint64_t key) {
  if (++count_ * 2 > entries_.size()) {
    mask_ = mask_ * 2 + 1;
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(mask_ + 1))) {
      if (entry.rule != nullptr) {
        entry_for(entry.key) = entry;
      }
    }
  }
  const bool is_return = (key & return_bit) != 0;
  Rule rule = (key & infer_bit) != 0 ? code_.infer_at(key >> 2, is_return)
                                     : code_.rule_at(key >> 2, is_return);
  rule.finish();
  const Rule& shared = *pool_.insert(std::move(rule)).first;
  entry_for(key) = {key, &shared};
  return shared;
}

ObjectRules* AbiRules::add(const phost_object& object) {
  if (object.kind != PHOST_OBJECT_FILE && object.kind != PHOST_OBJECT_VDSO) {
    return nullptr;
  }
  if (object.index >= objects_.size()) {
    objects_.resize(object.index + 1);
  }
  objects_[object.index] = std::make_unique<ObjectRules>(locator_, object, abi_, pool_);
  return objects_[object.index].get();
}

}  // namespace phost::unwind
