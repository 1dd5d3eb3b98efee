// Dense numbers for things, and values kept by such numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace phost {

// Numbers things from 0 in the order in which they are first met.
template <class Key>
class Numbering {
 public:
  uint32_t operator()(const Key& key) {
    const auto [found, added] = numbers_.try_emplace(key, keys_.size());
    if (added) {
      keys_.push_back(key);
    }
    return found->second;
  }
  [[nodiscard]] const Key& operator[](uint32_t number) const { return keys_[number]; }
  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }

 private:
  std::map<Key, uint32_t> numbers_;
  std::vector<Key> keys_;
};

// The value kept for a number. Values start out as T{}, and move when the vector grows.
template <class T>
T& slot(std::vector<T>& values, size_t number) {
  if (number >= values.size()) {
    values.resize(number + 1);
  }
  return values[number];
}

}  // namespace phost
