# The kinds of target in this tree. Each takes its sources from its own folder.

# Relative to the prefix, in the build tree as in an installed one.
set(PHOST_PLUGIN_DIR lib/phost/plugins)

add_custom_target(phost-plugins)

function(phost_add_each_folder parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# phost_add_library(NAME [LIBRARY...]): static code that several plugins share. Its headers are
# included as "NAME/header.hpp".
function(phost_add_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/libs)
  target_link_libraries(${name} PUBLIC phost-api ${ARGN})
  phost_reuse_precompiled(${name})
endfunction()

# phost_add_plugin(NAME [LIBRARY...])
function(phost_add_plugin name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  set(exports ${PROJECT_SOURCE_DIR}/kernel-api/plugin.map)
  add_library(${name} MODULE ${sources})
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PHOST_PLUGIN_DIR}
    LINK_DEPENDS ${exports})
  target_include_directories(${name} PRIVATE .)
  target_compile_definitions(${name} PRIVATE PHOST_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${name} PRIVATE phost-api ${ARGN})
  phost_reuse_precompiled(${name})
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports},-z,now)
  if(NOT PHOST_SANITIZE)
    target_link_options(${name} PRIVATE LINKER:-z,defs)
  endif()
  add_dependencies(phost-plugins ${name})
  install(TARGETS ${name} LIBRARY DESTINATION ${PHOST_PLUGIN_DIR})
endfunction()

# phost_add_tests(NAME [LIBRARY...]): the Catch2 executable test-NAME.
function(phost_add_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test-${name} ${sources})
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_compile_options(test-${name} PRIVATE -O0)
  target_link_libraries(test-${name} PRIVATE test-support ${ARGN})
  target_precompile_headers(test-${name} REUSE_FROM tests-precompiled)
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

# phost_add_subject(TARGET SOURCE): a C program that tests trace. It is never sanitized, as a
# sanitizer makes syscalls and threads of its own.
function(phost_add_subject target source)
  add_executable(${target} ${source})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()
