// The text of syscalls/*.decl.
#pragma once

#include <string_view>

namespace phost::beauty {

std::string_view embedded_declarations();

}  // namespace phost::beauty
