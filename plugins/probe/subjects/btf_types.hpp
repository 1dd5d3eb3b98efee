// The arguments and results of kernel functions, from the kernel's own BTF.
#pragma once

#include <map>
#include <memory>

#include "subjects/variable.hpp"

struct btf;

namespace phost::probe {

class BtfTypes {
 public:
  // Valid while this object lives. `module` is empty for the kernel itself.
  std::vector<Variable> variables(const std::string& module, const std::string& function,
                                  bool at_return);

 private:
  const btf& types_of(const std::string& module);

  std::map<std::string, std::shared_ptr<btf>> loaded_;
};

}  // namespace phost::probe
