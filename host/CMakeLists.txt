find_package(Poco REQUIRED COMPONENTS Foundation Util)

# Apart from the rest, so that a plugin's tests can load it just as phost does.
file(GLOB loader_sources CONFIGURE_DEPENDS plugins/*.cpp)
add_library(phost-loader STATIC ${loader_sources} text/escape.cpp)
get_target_property(shipped phost-plugins MANUALLY_ADDED_DEPENDENCIES)
list(JOIN shipped , shipped)
set_source_files_properties(plugins/packages.cpp PROPERTIES
  COMPILE_DEFINITIONS PHOST_SHIPPED_PLUGINS="${shipped}")
target_include_directories(phost-loader PUBLIC .)
target_link_libraries(phost-loader PUBLIC phost-api fmt::fmt PRIVATE Poco::Foundation)

add_subdirectory(syscalls)

# All but the commands, which tests reach through the program.
file(GLOB core_sources CONFIGURE_DEPENDS
  cli/*.cpp config/*.cpp model/*.cpp pipeline/*.cpp target/*.cpp text/output.cpp)
add_library(phost-core STATIC ${core_sources})
target_link_libraries(phost-core PUBLIC phost-syscalls Threads::Threads PRIVATE Poco::Util)
target_precompile_headers(phost-core PRIVATE ${PHOST_PRECOMPILED})

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS commands/*.cpp profile/*.cpp views/*.cpp)
add_executable(phost main.cpp ${command_sources})
set_target_properties(phost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_definitions(phost PRIVATE
  PHOST_VERSION="${PROJECT_VERSION}" PHOST_PLUGIN_DIR="${PHOST_PLUGIN_DIR}")
target_link_libraries(phost PRIVATE phost-core Poco::Foundation)
target_precompile_headers(phost PRIVATE ${PHOST_PRECOMPILED})
include(../cmake/Manual.cmake)
