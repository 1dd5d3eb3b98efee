find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
phost_add_plugin(export-timeline export-kit fmt::fmt)
target_include_directories(export-timeline SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
