phost_add_plugin(beauty fmt::fmt)

# The declarations are linked in as one text.
file(GLOB families CONFIGURE_DEPENDS syscalls/*.decl)
add_custom_command(OUTPUT syscalls.decl
  COMMAND ${CMAKE_COMMAND} -E cat ${families} > syscalls.decl DEPENDS ${families})
target_sources(beauty PRIVATE declarations.c syscalls.decl)
set_source_files_properties(declarations.c PROPERTIES
  COMPILE_OPTIONS "-std=gnu23;--embed-dir=${CMAKE_CURRENT_BINARY_DIR}" SKIP_PRECOMPILE_HEADERS ON)
