find_package(Poco REQUIRED COMPONENTS Foundation Util)

# Apart from the rest, so that a plugin's tests can load it just as phost does.
add_library(phost-loader STATIC plugins/registry.cpp plugins/plugin_file.cpp text/escape.cpp)
target_include_directories(phost-loader PUBLIC .)
target_link_libraries(phost-loader PUBLIC phost-api fmt::fmt PRIVATE Poco::Foundation)
