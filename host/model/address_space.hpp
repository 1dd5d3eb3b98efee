// One process's executable mappings.
#pragma once

#include <phost/object.h>

#include <memory>
#include <span>
#include <vector>

namespace phost {

// Copies share their mappings until one of them changes, since most forks end in an exec.
class AddressSpace {
 public:
  // Replaces whatever lies in its range. With a null object, it only removes that.
  void map(const phost_mapping& mapping);
  // Lets the mappings of one object stand for another.
  void replace(const phost_object* old_object, const phost_object* new_object);

  [[nodiscard]] const phost_address_space& view() const { return view_; }

 private:
  std::span<phost_mapping> own();
  // Keeps that many at each end, and puts the pieces in place of the rest.
  void splice(size_t before, size_t after, std::span<const phost_mapping> pieces);
  void publish();

  std::shared_ptr<std::vector<phost_mapping>> storage_;
  size_t spare_ = 0;  // unused elements at its start
  phost_address_space view_{.size = sizeof(phost_address_space)};
};

}  // namespace phost
