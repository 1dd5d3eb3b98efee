// Storage for the thousands of small objects that live as long as the decoders do.
#pragma once

#include <cstring>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

namespace phost::beauty {

class Arena {
 public:
  template <class Item>
  std::span<const Item> keep_all(std::span<const Item> items) {
    static_assert(std::is_trivially_destructible_v<Item>);
    auto* copy = static_cast<Item*>(memory_.allocate(items.size_bytes(), alignof(Item)));
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, items.size()};
  }
  template <class Item>
  const Item& keep(const Item& item) {
    return keep_all<Item>({&item, 1}).front();
  }
  const char* keep_text(std::string_view text) {
    auto* copy = static_cast<char*>(memory_.allocate(text.size() + 1, 1));
    copy[text.copy(copy, text.size())] = '\0';
    return copy;
  }

 private:
  std::pmr::monotonic_buffer_resource memory_{1uz << 16};
};

}  // namespace phost::beauty
