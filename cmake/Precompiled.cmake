# Precompiles the standard headers, which most shortens unoptimised builds. That hides missing
# includes, so scripts/lint checks each file without them. GCC takes a precompiled header only with
# the same flags and feature macros, so a target whose libraries add some has its own or none.
set(PHOST_PRECOMPILED <algorithm> <array> <deque> <filesystem> <fmt/format.h> <functional> <map>
  <memory> <optional> <set> <span> <string> <unordered_map> <unordered_set> <vector>)

file(CONFIGURE OUTPUT empty.cpp CONTENT "int main() {}\n")
add_library(phost-precompiled OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(phost-precompiled PRIVATE fmt::fmt)
target_precompile_headers(phost-precompiled PRIVATE ${PHOST_PRECOMPILED})

# For a static library or a plugin.
function(phost_reuse_precompiled target)
  target_precompile_headers(${target} REUSE_FROM phost-precompiled)
  target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:fmt::fmt,INTERFACE_COMPILE_DEFINITIONS>)
endfunction()
