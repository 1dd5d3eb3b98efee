# libdebuginfod is loaded on demand, so only its header is needed here.
pkg_check_modules(DEBUG_INFO REQUIRED IMPORTED_TARGET liblzma libzstd)
find_library(IBERTY_LIBRARY iberty REQUIRED)
phost_add_library(debug-info elf-object procfs PkgConfig::DEBUG_INFO ${IBERTY_LIBRARY}
  Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(library_search.cpp PROPERTIES
  COMPILE_DEFINITIONS PHOST_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
