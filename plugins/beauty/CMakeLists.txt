phost_add_plugin(beauty fmt::fmt)

# The declarations are linked in as one text. The sanitized tests embed the same file.
file(GLOB families CONFIGURE_DEPENDS syscalls/*.decl)
set(text ${CMAKE_CURRENT_BINARY_DIR}/syscalls.decl)
add_custom_command(OUTPUT ${text} COMMAND ${CMAKE_COMMAND} -E cat ${families} > ${text} DEPENDS ${families})
set_source_files_properties(embedded.cpp PROPERTIES
  OBJECT_DEPENDS ${text} COMPILE_DEFINITIONS DECLARATIONS="${text}")
