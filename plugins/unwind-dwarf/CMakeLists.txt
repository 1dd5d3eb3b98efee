pkg_check_modules(LIBUNWIND REQUIRED IMPORTED_TARGET libunwind-generic)
phost_add_plugin(unwind-dwarf frame-rules PkgConfig::LIBUNWIND)
