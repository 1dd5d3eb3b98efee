# libdebuginfod is loaded on demand, so only its header is needed here.
pkg_check_modules(SYMBOLS REQUIRED IMPORTED_TARGET liblzma libzstd)
find_library(IBERTY_LIBRARY iberty REQUIRED)
phost_add_plugin(symbols elf-object procfs PkgConfig::SYMBOLS ${IBERTY_LIBRARY} Threads::Threads
  ${CMAKE_DL_LIBS})
set_source_files_properties(probe/library_search.cpp PROPERTIES
  COMPILE_DEFINITIONS PHOST_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
