cmake_minimum_required(VERSION 4.4)
project(phost VERSION 0.1.0 LANGUAGES C CXX)

if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "phost needs GCC 16 or clang 22, and ${CMAKE_CXX_COMPILER} is version "
    "${CMAKE_CXX_COMPILER_VERSION}. Remove ${PROJECT_BINARY_DIR}, and name a newer one in CC and CXX.")
endif()

option(PHOST_TESTS "Build the tests" ON)
option(PHOST_WERROR "Treat warnings as errors" ON)

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${PHOST_WERROR})
set(CMAKE_LINK_WARNING_AS_ERROR ${PHOST_WERROR})
# Members that an initializer leaves out are zero, which is the ABI's default.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# clang reports this inside libstdc++ 12's own std::stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
add_link_options(LINKER:--as-needed,--build-id)
# Whatever the umask: as root, phost refuses plugins in a folder that a group can write.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
include(cmake/Sanitize.cmake)
include(cmake/Precompiled.cmake)
include(cmake/Targets.cmake)
include(cmake/Bpf.cmake)

add_subdirectory(kernel-api)
phost_add_each_folder(libs)
phost_add_each_folder(plugins)
add_subdirectory(host)
include(cmake/Install.cmake)

if(PHOST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
