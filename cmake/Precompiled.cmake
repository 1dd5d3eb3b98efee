# Precompiles the standard headers, which nearly halves a build that is made once and thrown away.
# It hides missing includes, so it is not for the ordinary build. Name it in CMAKE_PROJECT_INCLUDE.

function(phost_precompile_below folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "STATIC|MODULE")
      target_precompile_headers(${target} REUSE_FROM phost-precompiled)
    elseif(type STREQUAL EXECUTABLE)  # which has -fPIE in place of -fPIC
      target_precompile_headers(${target} PRIVATE ${headers})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    phost_precompile_below(${child})
  endforeach()
endfunction()

function(phost_precompile)
  set(headers <algorithm> <array> <deque> <filesystem> <fmt/format.h> <functional> <map> <memory>
    <optional> <set> <span> <string> <unordered_map> <unordered_set> <vector>)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(phost-precompiled OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(phost-precompiled PRIVATE fmt::fmt)
  target_precompile_headers(phost-precompiled PRIVATE ${headers})
  phost_precompile_below(${PROJECT_SOURCE_DIR})
endfunction()

cmake_language(DEFER CALL phost_precompile)
