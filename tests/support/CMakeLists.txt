find_package(Catch2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(test-support STATIC ${sources})
target_include_directories(test-support PUBLIC ..)
target_compile_options(test-support PRIVATE -O0)
target_link_libraries(test-support PUBLIC phost-loader Catch2::Catch2)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_link_libraries(test-support PUBLIC Catch2::Catch2WithMain)
endif()
set_source_files_properties(paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BUILD_DIR=\"${PROJECT_BINARY_DIR}\";SANITIZE=\"${PHOST_SANITIZE}\";PLUGIN_DIR=\"${PHOST_PLUGIN_DIR}\"")

add_executable(tests-precompiled ${PROJECT_BINARY_DIR}/empty.cpp)
target_compile_options(tests-precompiled PRIVATE -O0)
target_link_libraries(tests-precompiled PRIVATE fmt::fmt Catch2::Catch2)
target_precompile_headers(tests-precompiled PRIVATE ${PHOST_PRECOMPILED} test.hpp)
