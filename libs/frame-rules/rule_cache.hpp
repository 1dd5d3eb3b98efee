// Rules by object and offset, so that all processes that map a file share them.
#pragma once

#include <map>
#include <set>

#include "object_code.hpp"

namespace phost::unwind {

// An open-addressed table. Few rules are distinct, so its entries point into one pool, and stay
// small enough for the processor's caches.
class ObjectRules {
 public:
  ObjectRules(const elf::Locator& locator, const phost_object& object, const phost_abi& abi,
              std::set<Rule>& pool);

  const Rule& rule_at(uint64_t offset, bool is_return) {
    return find(offset << 2 | (is_return ? return_bit : 0));
  }
  const Rule& infer_at(uint64_t offset, bool is_return) {
    return find(offset << 2 | (is_return ? return_bit : 0) | infer_bit);
  }
  ObjectCode& code() { return code_; }

 private:
  struct Entry {
    uint64_t key;
    const Rule* rule;
  };
  static constexpr uint64_t return_bit = 1;
  static constexpr uint64_t infer_bit = 2;

  Entry& entry_for(uint64_t key) {
    for (uint64_t index = key * 0x9e3779b97f4a7c15 >> 32;; ++index) {
      Entry& entry = entries_[index & mask_];
      if (entry.key == key || entry.rule == nullptr) {
        return entry;
      }
    }
  }
  const Rule& find(uint64_t key) {
    const Rule* rule = entry_for(key).rule;
    return rule != nullptr ? *rule : add(key);
  }
  const Rule& add(uint64_t key);

  uint64_t mask_ = 63;
  std::vector<Entry> entries_;
  size_t count_ = 0;
  std::set<Rule>& pool_;
  ObjectCode code_;
};

// The rules of one ABI.
class AbiRules {
 public:
  AbiRules(const elf::Locator& locator, const phost_abi& abi)
      : locator_(locator), abi_(abi), record_(record_rule(*abi.frames)) {}

  // Null for memory that is no ELF object, such as generated code.
  ObjectRules* of(const phost_object& object) {
    const bool seen = object.index < objects_.size() && objects_[object.index];
    return seen ? objects_[object.index].get() : add(object);
  }
  [[nodiscard]] const Rule& record() const { return record_; }
  [[nodiscard]] const Rule& unknown() const { return unknown_; }

 private:
  ObjectRules* add(const phost_object& object);

  const elf::Locator& locator_;
  const phost_abi& abi_;
  Rule record_;
  Rule unknown_;
  std::set<Rule> pool_;
  std::vector<std::unique_ptr<ObjectRules>> objects_;
};

class RuleCache {
 public:
  explicit RuleCache(const phost_host& host) : locator_(host) {}

  // The ABI has a frame model.
  AbiRules& of(const phost_abi& abi) {
    return abis_.try_emplace(&abi, locator_, abi).first->second;
  }

 private:
  elf::Locator locator_;
  std::map<const phost_abi*, AbiRules> abis_;
};

}  // namespace phost::unwind
