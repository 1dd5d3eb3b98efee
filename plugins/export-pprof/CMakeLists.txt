find_package(ZLIB REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
phost_add_plugin(export-pprof ZLIB::ZLIB fmt::fmt)
target_include_directories(export-pprof SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
